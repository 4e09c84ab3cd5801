-- Modules: their types and symbols, and the ways to compile them.
local ffi = require("ffi")
local Frame = require("libcodegen.frame")
local Jit = require("libcodegen.jit")
local handle = require("libcodegen.handle")
local library = require("libcodegen.library")

jit.off(true, true) -- see handle.lua

local C, enums, hinted, plain = library.C, library.enums, handle.hinted, handle.plain.Module
local Module = handle.classes.Module

-- The options are name, target, text, cpu, features and level.
function Module.new(options)
    options = options or {}
    local pointer = C.cg_module_new(options.name or "module")
    if pointer == nil then library.fail(enums.Status.ERROR_NO_MEMORY, "out of memory") end
    local m = setmetatable({pointer = ffi.gc(pointer, C.cg_module_free), home = false, hints = {}, hooks = {}}, Module)
    m.module = m
    if options.target then m:set_target(options.target) end
    if options.text then m:parse(options.text) end
    if options.cpu or options.features then m:set_cpu(options.cpu, options.features) end
    if options.level then m:set_level(options.level) end
    return m
end

Module.__tostring = Module.print

-- Types. The fields void, bool, ptr, i8, u32, f64 and their like are made when they are asked for.

function Module:__index(key)
    if Module[key] or type(key) ~= "string" then return Module[key] end
    if key == "void" then return self:type_void() end
    if key == "bool" then return self:type_int(1) end
    if key == "ptr" then return self:type_pointer(0) end
    local letter, bits = key:match("^([iuf])(%d+)$")
    if letter == "f" then return self:type_float(tonumber(bits)) end
    return letter and hinted(self:type_int(tonumber(bits)), {unsigned = letter == "u"})
end

local function hints_of(types)
    local hints = {}
    for index, type in ipairs(types) do hints[index] = type.hint end
    return hints
end

-- With a pointee, values can be indexed and arguments are checked. The options are const and space.
function Module:pointer_to(pointee, options)
    options = options or {}
    return hinted(self:type_pointer(options.space or 0), {pointee = pointee, const = options.const})
end

function Module:vector(element, lanes, options)
    local make = options and options.scalable and self.type_scalable_vector or self.type_vector
    return hinted(make(self, element, lanes), element.hint)
end

function Module:array(element, count)
    return hinted(self:type_array(element, count), {element.hint})
end

function Module:struct(fields, options)
    local make = options and options.packed and self.type_packed_struct or self.type_struct
    return hinted(make(self, fields), hints_of(fields))
end

function Module:tuple_of(vector, count)
    local tuple, hints = self:type_tuple(vector, count), {}
    for index = 1, count do hints[index] = vector.hint end
    return hinted(tuple, hints)
end

-- Passed as C would, where the target is a CPU and C has the types. signature_new makes one of the IR's.
function Module:signature(result, params, options)
    local signature, types = self:signature_new(result, params), {result, unpack(params)}
    if options and options.variadic then signature = signature:with_varargs(#params) end
    local is_c = not (self:target():match("^n?v?ptx") or self:target():match("^agx"))
    for _, type in ipairs(types) do is_c = is_c and type:is_c_type() end
    for index, type in ipairs(is_c and types or {}) do
        if type:kind() == enums.TypeKind.INT and type:is_unsigned() then
            signature = signature:with_attributes(index - 2, enums.ParamAttribute.ZEXT, nil, 0)
        end
    end
    return hinted(is_c and signature:with_c_types() or signature, hints_of(types))
end

-- Symbols.

for _, name in ipairs({"function_new", "global_new"}) do
    Module[name] = function(self, symbol_name, type)
        local symbol = plain[name](self, symbol_name, type)
        self.hints[symbol_name] = type.hint
        return symbol
    end
end

function Module:declare(name, result, params, options)
    return self:function_new(name, self:signature(result, params, options))
end

-- Returns the builder, and then the parameters.
function Module:define(name, result, params)
    local b = self:declare(name, result, params):define()
    return b, b:params()
end

-- The same, for an entry point of a GPU.
function Module:define_kernel(name, params)
    local b = self:define(name, self.void, params)
    b.func:set_attributes(enums.FunctionAttribute.KERNEL)
    return b, b:params()
end

function Module:symbols()
    return self.next_symbol, self, nil
end

function Module:func(name)
    local symbol = self:find_symbol(name)
    if getmetatable(symbol) ~= handle.classes.Function then
        error(("the module has no function '%s'"):format(name), 2)
    end
    return symbol
end

-- Running.

-- Loads it into a JIT of its own; see Jit:add.
function Module:compile(imports)
    return Jit.new():add(self, imports)
end

-- Runs a function in the reference interpreter.
function Module:interpret(name, ...)
    local signature, lowered = self:func(name):declared_signature(), self:func(name):signature()
    for index = -1, lowered:param_count() - 1 do
        if lowered:param_count() ~= signature:param_count() or lowered:type(index) ~= signature:type(index) then
            signature = lowered
        end
    end
    return Frame.new(signature):call(function(pointers, count, result)
        C.cg_module_interpret(self.pointer, name, pointers, count, result)
        library.check_module(self.pointer)
    end, ...)
end

-- Returns the exit status. The first argument is the program's name.
function Module:interpret_main(arguments)
    local argv, status = ffi.new("const char *[?]", #arguments + 1), ffi.new("int[1]")
    for index, argument in ipairs(arguments) do argv[index - 1] = argument end
    C.cg_module_interpret_main(self.pointer, #arguments, ffi.cast("char **", argv), status)
    library.check_module(self.pointer)
    return status[0]
end

function Module:cancel()
    C.cg_module_cancel(self.pointer)
end

-- Hooks get what those of compile.h do, less `user`.

local function to_lua(first, ...)
    if type(first) == "nil" then return end
    if ffi.istype("const char *", first) then return library.string(first), to_lua(...) end
    return tonumber(first), to_lua(...)
end

for _, name in ipairs({"stat", "time", "remark", "print", "progress"}) do
    local dispatch = library.dispatcher("cg_" .. name .. "_fn")
    Module["on_" .. name] = function(self, hook)
        local function forward(...) library.call_deferring(hook, to_lua(...)) end
        C["cg_module_on_" .. name](self.pointer, hook and dispatch, library.register(forward))
        library.check_module(self.pointer)
        self.hooks[name] = forward
    end
end

return Module
