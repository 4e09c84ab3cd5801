-- The classes of handles, each with a checked method for every C function that takes it first.
--
-- A handle is a table: `pointer` is the C handle, `module` keeps its owner alive, and `home` is the builder in which
-- operators build. Its `hint` holds what the IR's type does not: `unsigned`, a `pointee`, or the hints of its parts.
local ffi = require("ffi")
local library = require("libcodegen.library")
local C = library.C

-- Any call may reach a hook, and compiled Lua code must not call C that calls back.
jit.off(true, true)

local NO_HINT = {}
local classes = {}
local handle = {classes = classes, NO_HINT = NO_HINT}

local symbol_kinds = {"Function", "Global", "Alias"}
local c_names = {AgxProgram = "cg_agx_program", Function = "cg_symbol", Global = "cg_symbol", Alias = "cg_symbol"}
local function c_type_of(kind)
    return classes[kind] and (c_names[kind] or "cg_" .. kind:lower()) .. " *" or kind
end

function handle.wrap(kind, pointer, parent)
    if pointer == nil then return nil end
    if kind == "Symbol" then kind = symbol_kinds[tonumber(C.cg_symbol_kind_of(pointer))] end
    local home = getmetatable(parent) == classes.Builder and parent or parent.home
    local fields = {pointer = pointer, module = parent.module, home = home or false, hint = NO_HINT}
    return setmetatable(fields, classes[kind])
end

function handle.hinted(original, hint)
    local twin = {}
    for key, value in pairs(original) do twin[key] = value end
    twin.hint = hint or NO_HINT
    return setmetatable(twin, getmetatable(original))
end

-- The FFI would cut a number silently.
local function fit(kind, number)
    if kind == "double" or kind == "bool" then return number end
    local is_number = type(number) == "number" or type(number) == "cdata"
    if not is_number or tonumber(ffi.cast(kind, number)) ~= tonumber(number) then
        error(("expected a number that fits in %s, not %s"):format(kind, tostring(number)), 0)
    end
    return number
end

local function to_c(kind, value)
    if classes[kind] then
        if value == nil then return nil end
        if type(value) ~= "table" or not rawget(value, "pointer") then
            error(("expected a %s, not a %s"):format(kind, type(value)), 0)
        end
        return value.pointer
    elseif kind == "string" then
        if value ~= nil and (type(value) ~= "string" or value:find("\0", 1, true)) then
            error("expected a string with no zero byte", 0)
        end
        return value
    elseif kind == "text" or kind == "bytes" then
        if type(value) ~= "string" then error("expected a string, not a " .. type(value), 0) end
        return value
    end
    return fit(kind, value)
end

local function from_c(kind, value, parent)
    if classes[kind] then return handle.wrap(kind, value, parent) end
    if kind == "string" then return library.string(value) end
    if kind == "none" then return nil end
    if type(value) == "cdata" and (kind:sub(1, 3) == "cg_" or value == tonumber(value)) then return tonumber(value) end
    return value
end

local array_types = setmetatable({}, {__index = function(known, kind)
    known[kind] = ffi.typeof(c_type_of(kind) .. "[?]")
    return known[kind]
end})

local function make_method(description)
    local params = {}
    for word in description:gmatch("%S+") do params[#params + 1] = word end
    local name, result = table.remove(params, 1), table.remove(params, 1)
    return function(self, ...)
        local arguments, outputs, taken, length = {}, {}, 0, nil
        for index, kind in ipairs(params) do
            if kind == "count" or kind == "size" then
                arguments[index] = length
            elseif kind:sub(1, 1) == "&" then
                arguments[index] = array_types[kind:sub(2)](1)
                outputs[#outputs + 1] = index
            else
                taken = taken + 1
                local value = select(taken, ...)
                if kind:sub(-2) == "[]" then
                    if type(value) ~= "table" or getmetatable(value) then error(name .. " takes a list", 2) end
                    if length and length ~= #value then error("the lists must have the same length", 2) end
                    local element = kind:sub(1, -3)
                    length, arguments[index] = #value, array_types[element](#value)
                    for i = 1, length do arguments[index][i - 1] = to_c(element, value[i]) end
                else
                    arguments[index] = to_c(kind, value)
                    if kind == "text" or kind == "bytes" then length = #value end
                end
            end
        end
        local returned = C[name](self.pointer, unpack(arguments, 1, #params))
        if self.module then library.check_module(self.module.pointer) end
        if result == "text" or result == "bytes" then return ffi.string(returned, arguments[#params][0]) end
        local results = {from_c(result, returned, self)}
        for i, index in ipairs(outputs) do results[i + 1] = from_c(params[index]:sub(2), arguments[index][0], self) end
        return unpack(results, 1, #outputs + 1)
    end
end

local function same(x, y) return x.pointer == y.pointer end

-- `handle.plain.Builder.load` stays what the C function does when `classes.Builder.load` is replaced.
handle.plain = {}
for name, methods in pairs(library.methods) do
    classes[name], handle.plain[name] = {__eq = same}, {}
    classes[name].__index = classes[name]
    for method, description in pairs(methods) do
        handle.plain[name][method] = make_method(description)
        classes[name][method] = handle.plain[name][method]
    end
end
for _, kind in ipairs(symbol_kinds) do setmetatable(classes[kind], {__index = classes.Symbol}) end

return handle
