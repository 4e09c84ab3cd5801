-- The shared library, its errors, and the way of Lua's own errors across native frames.
local ffi = require("ffi")
local declarations = require("libcodegen.declarations")

local C = ffi.load(os.getenv("LIBCODEGEN_LIBRARY") or "libcodegen.so.0")
local library = {C = C, enums = declarations.enums, methods = declarations.methods}

local Error = {__tostring = function(self) return self.message end}

function library.fail(status, message)
    error(setmetatable({status = status, message = message, line = 0, column = 0}, Error))
end

function library.string(text)
    return text ~= nil and ffi.string(text) or nil
end

-- An error cannot unwind native frames, so it waits for raise_deferred. Until then, these calls do nothing.
local deferred

function library.call_deferring(body, ...)
    if deferred then return nil end
    local ok, result = pcall(body, ...)
    if ok then return result end
    deferred = {result}
end

function library.raise_deferred(...)
    if not deferred then return ... end
    local problem = deferred[1]
    deferred = nil
    error(problem, 0)
end

function library.check_module(module)
    library.raise_deferred()
    local status = tonumber(C.cg_module_status(module))
    if status == 0 then return end
    error(setmetatable({
        status = status,
        message = ffi.string(C.cg_module_error(module)),
        file = library.string(C.cg_module_error_file(module)),
        line = C.cg_module_error_line(module),
        column = C.cg_module_error_column(module),
    }, Error))
end

-- For calls that have no module to leave a message in.
function library.check_status(status, action)
    if tonumber(status) ~= 0 then library.fail(tonumber(status), "cannot " .. action) end
end

-- FFI callbacks are few and never collected, so each kind of hook has one, and `user` says which Lua function it is
-- for. Whoever registers a function must keep it alive.
local registered, last_key = setmetatable({}, {__mode = "v"}), 0

function library.register(body)
    last_key = last_key + 1
    registered[last_key] = body
    return ffi.cast("void *", last_key)
end

function library.dispatcher(prototype)
    return ffi.cast(prototype, function(user, ...)
        local body = registered[tonumber(ffi.cast("intptr_t", user))]
        return body and body(...)
    end)
end

return library
