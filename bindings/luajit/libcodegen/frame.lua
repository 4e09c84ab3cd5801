-- The arguments and the result of one signature, as values in memory. A frame outlives the signature's module.
local bit = require("bit")
local ffi = require("ffi")
local ctype = require("libcodegen.types").ctype
local enums = require("libcodegen.library").enums

local Frame = {}
Frame.__index = Frame

local IN_MEMORY = enums.ParamAttribute.BYVAL + enums.ParamAttribute.SRET + enums.ParamAttribute.NEST

-- Whether the FFI, which knows only C's convention, can call it by itself.
local function is_plain_c(signature)
    if signature:convention() ~= enums.Convention.C or signature:is_variadic() then return false end
    for index = -1, signature:param_count() - 1 do
        local type = signature:type(index)
        if not type:is_ffi_scalar() or bit.band(signature:attributes(index), IN_MEMORY) ~= 0 then return false end
        if type:bits() == 1 and not signature:has_c_types() then return false end
    end
    return true
end

local function describe(type)
    local element = type:ctype()
    return {type = element, pointer = ctype("$ *", element), is_scalar = type:is_ffi_scalar(), size = type:size(),
            is_bit = type:bits() == 1 and type:is_ffi_scalar(), alignment = type:alignment()}
end

function Frame.new(signature)
    local result, types = signature:result(), {}
    local frame = {params = {}, result = result:kind() ~= enums.TypeKind.VOID and describe(result)}
    for index, type in ipairs(signature:params()) do
        frame.params[index] = describe(type)
        types[index] = type:ctype()
    end
    if is_plain_c(signature) then
        frame.plain_type = ctype("$ (*)(" .. ("$"):rep(#types, ",") .. ")", result:ctype(), unpack(types))
    end
    return setmetatable(frame, Frame)
end

local function allocate(slot, keep)
    local block = ffi.new("uint8_t[?]", slot.size + slot.alignment)
    keep[#keep + 1] = block
    return block + (slot.alignment - ffi.cast("uintptr_t", block) % slot.alignment)
end

function Frame.store(slot, place, value)
    ffi.cast(slot.pointer, place)[0] = value
end

function Frame.load(slot, place)
    if slot.is_bit then return bit.band(ffi.cast("uint8_t *", place)[0], 1) == 1 end
    if slot.is_scalar then return ffi.cast(slot.pointer, place)[0] end
    local copy = slot.type()
    ffi.copy(copy, place, ffi.sizeof(copy))
    return copy
end

-- `call` gets the pointers to the arguments, their number, and the place for the result.
function Frame:call(call, ...)
    local count, keep = select("#", ...), {...}
    if count ~= #self.params then error(("expected %d arguments, not %d"):format(#self.params, count), 0) end
    local pointers, blocks = ffi.new("const void *[?]", count), {keep}
    for index, slot in ipairs(self.params) do
        local place = allocate(slot, blocks)
        Frame.store(slot, place, keep[index])
        pointers[index - 1] = place
    end
    local place = self.result and allocate(self.result, blocks) or nil
    call(pointers, count, place)
    if self.result then return (Frame.load(self.result, place)) end -- not a tail call, which would let `blocks` go
end

return Frame
