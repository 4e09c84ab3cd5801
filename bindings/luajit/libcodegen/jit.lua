-- Code in this process: compiled functions as callables, and Lua's functions as native ones.
--
-- Each object keeps alive what it needs, so code is unloaded when the last function from it is collected.
local ffi = require("ffi")
local Frame = require("libcodegen.frame")
local handle = require("libcodegen.handle")
local library = require("libcodegen.library")

local C, enums = library.C, library.enums
local Jit, Code, Entry = {}, {}, {}
Jit.__index, Code.__index, Entry.__index = Jit, Code, Entry

-- Finalizers run in no known order, so the C JIT counts its users, and the last one frees it.
local function release(root)
    root.users = root.users - 1
    if root.users > 0 then return end
    for _, callback in ipairs(root.bound_callbacks) do C.cg_callback_free(callback) end
    C.cg_jit_free(root.pointer)
end

local function own(root, pointer, free)
    if pointer == nil then library.fail(enums.Status.ERROR_NO_MEMORY, "out of memory") end
    root.users = root.users + 1
    return ffi.gc(pointer, function(gone)
        free(gone)
        release(root)
    end)
end

local function unload(code) C.cg_code_free(code) end

local function address_of(target)
    if type(target) == "table" then target = target.address end
    if type(target) ~= "cdata" then error("expected cdata, or a function from this package", 3) end
    return ffi.cast("void *", target)
end

function Jit.new()
    local root = {pointer = C.cg_jit_new(), users = 0, bound_callbacks = {}}
    if root.pointer == nil then
        library.fail(enums.Status.ERROR_UNSUPPORTED, "this build has no target for this machine")
    end
    local pointer = own(root, ffi.cast("cg_jit *", root.pointer), function() end)
    return setmetatable({pointer = pointer, root = root, kept = {}}, Jit)
end

-- Calling native code.

local function new_caller(jit, signature)
    local frame = Frame.new(signature)
    if frame.plain_type then return frame end
    local pointer = C.cg_caller_new(jit.pointer, signature.pointer)
    library.check_module(signature.module.pointer)
    frame.caller = own(jit.root, pointer, C.cg_caller_free)
    return frame
end

local function call_native(self, ...)
    local frame = self.frame
    if self.plain then return library.raise_deferred(self.plain(...)) end
    return library.raise_deferred(frame:call(function(pointers, count, result)
        library.check_status(C.cg_caller_call(frame.caller, self.address, pointers, count, result), "call the function")
    end, ...))
end
Entry.__call = call_native

local NativeFunction = {__call = call_native}

local function native(class, frame, address, owner)
    local plain = frame.plain_type and ffi.cast(frame.plain_type, address)
    return setmetatable({address = address, plain = plain, frame = frame, owner = owner}, class)
end

-- Calls any address.
function Jit:func(signature, target)
    return native(NativeFunction, new_caller(self, signature), address_of(target), target)
end

-- A Lua function with an address. If it fails, the native caller gets zero, and the error comes out of the call from
-- Lua that led there.
local on_call = library.dispatcher("cg_callback_fn")

function Jit:callback(signature, body)
    local frame = Frame.new(signature)
    local function answer(pointers, result)
        local arguments = {}
        for index, slot in ipairs(frame.params) do arguments[index] = Frame.load(slot, pointers[index - 1]) end
        local value = body(unpack(arguments, 1, #frame.params))
        if frame.result then Frame.store(frame.result, result, value) end
    end
    local function handler(pointers, result)
        if frame.result then ffi.fill(result, frame.result.size) end
        library.call_deferring(answer, pointers, result)
    end
    local pointer = C.cg_callback_new(self.pointer, signature.pointer, on_call, library.register(handler))
    library.check_module(signature.module.pointer)
    local root, state = self.root, {}
    local callback = own(root, pointer, function(gone)
        if not state.is_bound then C.cg_callback_free(gone) end
    end)
    local address = C.cg_callback_address(callback)
    return {address = address, callback = callback, handler = handler, state = state, root = root}
end

-- Names.

local function keep(jit, target)
    local address = address_of(target)
    if type(target) == "table" and target.callback and not target.state.is_bound then
        target.state.is_bound = true -- a destructor may call it, so it goes after all code
        table.insert(target.root.bound_callbacks, ffi.cast("cg_callback *", target.callback))
    end
    table.insert(jit.kept, target)
    return address
end

-- To cdata, or a function from this package. It lives as long as the JIT.
function Jit:bind(name, target)
    library.check_status(C.cg_jit_bind(self.pointer, name, keep(self, target)), "bind " .. tostring(name))
end

local on_resolve = library.dispatcher("cg_resolve_fn")

-- `resolve` returns what `bind` takes, or nil.
function Jit:set_resolver(resolve)
    local function find(name)
        local target = resolve and resolve(ffi.string(name))
        return target and keep(self, target) or nil
    end
    self.resolver = function(name) return library.call_deferring(find, name) end
    library.check_status(C.cg_jit_set_resolver(self.pointer, on_resolve, library.register(self.resolver)), "resolve")
end

function Jit:find(name)
    local address = C.cg_jit_find(self.pointer, name)
    return address ~= nil and address or nil
end

-- Modules.

local function loaded(jit, module, pointer)
    local code = pointer ~= nil and {pointer = own(jit.root, pointer, unload), jit = jit, frames = {}}
    library.check_module(module.pointer)
    return setmetatable(code, Code)
end

local function is_callable(symbol)
    if getmetatable(symbol) ~= handle.classes.Function or not symbol:is_defined() then return false end
    if symbol:linkage() == enums.Linkage.INTERNAL or symbol:linkage() == enums.Linkage.PRIVATE then return false end
    local signature = symbol:declared_signature()
    for index = -1, signature:param_count() - 1 do
        if signature:type(index):is_scalable() then return false end
    end
    return true
end

-- Later modules see its names as long as the result lives. Each of `imports` is bound first, and may also be a Lua
-- function, for a function that the module declares.
function Jit:add(module, imports)
    for name, target in pairs(imports or {}) do
        if type(target) == "function" then target = self:callback(module:func(name):declared_signature(), target) end
        self:bind(name, target)
    end
    local code = loaded(self, module, C.cg_jit_add(self.pointer, module.pointer))
    for symbol in module:symbols() do
        if is_callable(symbol) then code.frames[symbol:name()] = new_caller(self, symbol:declared_signature()) end
    end
    return code
end

-- Loads what Module:emit_saved_code gave. It is code, so it must be trusted.
function Jit:add_saved_code(saved)
    local errors = handle.classes.Module.new({name = "saved code"})
    return loaded(self, errors, C.cg_jit_add_saved_code(self.pointer, errors.pointer, saved, #saved))
end

-- The address of a function or a global.
function Code:find(name)
    local address = C.cg_code_find(self.pointer, name)
    if address == nil then error(("the code has no external definition of '%s'"):format(name), 2) end
    return address
end

-- The signature is for saved code, and for a variadic function with extra arguments.
function Code:func(name, signature)
    local address, frame = self:find(name), signature and new_caller(self.jit, signature) or self.frames[name]
    if not frame then error(("'%s' has no signature that Lua can call"):format(name), 2) end
    return native(NativeFunction, frame, address, self)
end

-- Entries: functions whose address stays while their code changes. One with a name lives as long as the JIT.

local function new_entry(jit, signature, name, pointer, targets, needs)
    pointer = own(jit.root, pointer, C.cg_entry_free)
    local entry = native(Entry, new_caller(jit, signature), C.cg_entry_address(pointer), needs)
    entry.pointer, entry.targets = pointer, targets
    if name then table.insert(jit.kept, entry) end
    return entry
end

function Jit:entry(signature, target, name)
    return new_entry(self, signature, name, C.cg_entry_new(self.pointer, name, address_of(target)), {target})
end

-- The first call gets its target from `compile`.
function Jit:lazy_entry(signature, compile, name)
    local targets = {}
    local function find()
        table.insert(targets, (compile()))
        return address_of(targets[#targets])
    end
    local function resolve() return library.call_deferring(find) end
    local fallback = self:callback(signature, function() error("the lazy entry has no target") end)
    local pointer = C.cg_entry_new_lazy(self.pointer, name, on_resolve, library.register(resolve), fallback.address)
    return new_entry(self, signature, name, pointer, targets, {resolve, fallback})
end

function Entry:replace(target)
    library.check_status(C.cg_entry_replace(self.pointer, address_of(target), nil), "replace the target")
    table.insert(self.targets, target)
end

-- An entry keeps all its targets until this. No call may still be running the old ones.
function Entry:drop_old_targets()
    while #self.targets > 1 do table.remove(self.targets, 1) end
end

function Jit:enable_debugger()
    library.check_status(C.cg_jit_enable_debugger(self.pointer), "enable the debugger")
end

function Jit:enable_perf_map()
    library.check_status(C.cg_jit_enable_perf_map(self.pointer), "make perf's map")
end

function Jit:enable_jitdump(directory)
    library.check_status(C.cg_jit_enable_jitdump(self.pointer, directory), "make a jitdump in " .. directory)
end

-- Compiled Lua code must not call C that calls back.
require("jit").off(true, true)

return Jit
