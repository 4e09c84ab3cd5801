-- Types and signatures with their hints, and the FFI's types for them.
local bit = require("bit")
local ffi = require("ffi")
local handle = require("libcodegen.handle")
local enums = require("libcodegen.library").enums

local TypeKind, hinted, plain = enums.TypeKind, handle.hinted, handle.plain
local Type, Signature = handle.classes.Type, handle.classes.Signature

Type.__tostring = Type.name

function Type:is_unsigned()
    return self.hint.unsigned or self:bits() == 1
end

function Type:element()
    local has_parts = self:kind() == TypeKind.ARRAY or self:kind() == TypeKind.STRUCT
    return hinted(plain.Type.element(self), has_parts and self.hint[1] or self.hint)
end

function Type:field(index)
    return hinted(plain.Type.field(self, index), self.hint[index + 1])
end

local function is_c_member(type)
    return type:kind() == TypeKind.ARRAY and is_c_member(type:element()) or type:is_c_type()
end

function Type:is_c_type()
    local kind, bits = self:kind(), self:bits()
    if self:is_scalable() or kind == TypeKind.ARRAY then return false end
    if kind == TypeKind.INT then return bits == 1 or (bits >= 8 and bits <= 128 and bit.band(bits, bits - 1) == 0) end
    if kind == TypeKind.VECTOR then return bits > 1 and (bits * self:count() == 64 or bits * self:count() == 128) end
    for index = 0, kind == TypeKind.STRUCT and self:count() - 1 or -1 do
        if not is_c_member(self:field(index)) then return false end
    end
    return true
end

-- The FFI never frees a type, so each is made once.
local ctypes = {}
local function ctype(text, ...)
    local key = text
    for _, part in ipairs({...}) do key = key .. ";" .. tonumber(part) end
    ctypes[key] = ctypes[key] or ffi.typeof(text, ...)
    return ctypes[key]
end

local floats = {[32] = "float", [64] = "double"}
local integers = {[8] = "int8_t", [16] = "int16_t", [32] = "int32_t", [64] = "int64_t"}

local function scalar_name(type)
    local kind, bits = type:kind(), type:bits()
    if kind == TypeKind.VOID then return "void" end
    if kind == TypeKind.FLOAT then return floats[bits] end
    if kind ~= TypeKind.INT then return nil end
    return bits == 1 and "bool" or integers[bits] and (type:is_unsigned() and "u" or "") .. integers[bits]
end

function Type:is_ffi_scalar()
    return self:kind() == TypeKind.POINTER or scalar_name(self) ~= nil
end

-- Fields are _0, _1 and so on. What the FFI has no type for, such as an i128, is an array of its bytes.
function Type:ctype()
    local kind = self:kind()
    if scalar_name(self) then return ctype(scalar_name(self)) end
    if self:is_scalable() then error(("Lua cannot pass %s, whose size is not fixed"):format(self:name()), 0) end
    if kind == TypeKind.POINTER then
        local pointee = self.hint.pointee
        while pointee and pointee:kind() == TypeKind.VECTOR do pointee = pointee:element() end
        local name = pointee and pointee:bits() > 8 and scalar_name(pointee) or "void"
        return ctype(((self.hint.const or not pointee) and "const " or "") .. name .. " *")
    elseif kind == TypeKind.ARRAY or (kind == TypeKind.VECTOR and self:bits() > 1 and scalar_name(self:element())) then
        return ctype(("$[%d]"):format(self:count()), self:element():ctype())
    elseif kind == TypeKind.STRUCT and not self:union_member(0) then
        local fields, types, offset = {}, {}, 0
        for index = 0, self:count() - 1 do
            local gap = self:field_offset(index) - offset
            fields[#fields + 1] = ("uint8_t :8;"):rep(gap) .. ("$ _%d;"):format(index)
            types[#types + 1] = self:field(index):ctype()
            offset = offset + gap + ffi.sizeof(types[#types])
        end
        fields[#fields + 1] = ("uint8_t :8;"):rep(self:size() - offset)
        return ctype("struct __attribute__((packed)) {" .. table.concat(fields) .. "}", unpack(types))
    end
    return ctype(("uint8_t[%d]"):format(self:size()))
end

function Signature:type(index)
    local is_extended = bit.band(self:attributes(index), enums.ParamAttribute.ZEXT) ~= 0
    return hinted(plain.Signature.type(self, index), is_extended and {unsigned = true} or self.hint[index + 2])
end

function Signature:result()
    return self:type(enums.ParamIndex.RESULT)
end

function Signature:params()
    local params = {}
    for index = 1, self:param_count() do params[index] = self:type(index - 1) end
    return params
end

return {ctype = ctype}
