-- The LuaJIT binding, as its users call it. The argument is the root of the source tree.
local cg = require("libcodegen")
local ffi = require("ffi")

local root, tests = arg[1], {}

local function equal(actual, expected)
    if actual ~= expected then error(("expected %s, not %s"):format(tostring(expected), tostring(actual)), 2) end
end

local function fails(part, body, ...)
    local ok, problem = pcall(body, ...)
    assert(not ok and tostring(problem):find(part, 1, true), ("expected '%s', not %s"):format(part, tostring(problem)))
    return problem
end

-- `body` gets the builder and the parameters, and returns the result.
local function compiled(result, names, body)
    local m, params = cg.module(), {}
    for name in names:gmatch("%S+") do params[#params + 1] = m[name] end
    local b = m:define("f", m[result], params)
    b:return_(body(b, b:params()))
    return m:compile():func("f")
end

function tests.operators_follow_the_sign()
    equal(compiled("i32", "i32", function(_, x) return (1 - x) / 2 end)(8), -3)
    equal(compiled("u32", "u32", function(_, x) return x / 2 end)(2 ^ 32 - 2), 2 ^ 31 - 1)
    equal(compiled("i8", "i8", function(_, x) return x:shr(7) end)(-128), -1)
    equal(compiled("u64", "u64", function(_, x) return x:bxor(-1ULL):shr(1) end)(0), 0x7fffffffffffffffULL)
    equal(compiled("bool", "u8", function(_, x) return x:gt(100) end)(200), true)
    equal(compiled("f64", "u32", function(b, x) return -x:cast(b.module.f64) end)(2 ^ 32 - 1), 1 - 2 ^ 32)
end

function tests.misuse_is_refused()
    local m = cg.module()
    local b, x, y = m:define("f", m.i8, {m.i8, m.i32})
    fails("convert it", function() return x + y end)
    fails("does not fit", function() return x + 1.5 end)
    fails("must be a Value", b.if_, b, x == y, print)
    fails("fits in uint32_t", m.type_int, m, -1)
    b:return_(x)
    equal(m:interpret("f", -3, 0), -3)
    local problem = fails("bad.ll:2", cg.module, {name = "bad.ll", text = "\ndefine i32 @f() { rot }"})
    equal(problem.status, cg.Status.ERROR_INVALID)
end

function tests.control_flow()
    equal(compiled("i32", "i32", function(b, start)
        local n, steps = b:variable(start:type(), start), b:variable(start:type(), 0)
        for _ in b:loop() do
            b:while_(n:get():ne(1))
            b:if_(n:get():band(1), function() n:set(3 * n:get() + 1) end, function() n:set(n:get() / 2) end)
            steps:set(steps:get() + 1)
        end
        return steps:get()
    end)(27), 111)
    equal(compiled("i32", "i32", function(b, n)
        local total = b:variable(n:type(), 0)
        for i in b:range(n, 0, -2) do
            b:if_(i:eq(7), function() b:continue_() end)
            b:if_(i:eq(3), function() b:break_() end)
            total:set(total:get() + i)
        end
        return total:get()
    end)(11), 11 + 9 + 5)
end

function tests.arrays()
    local m = cg.module()
    local b, data, count = m:define("double", m.void, {m:pointer_to(m.f32), m.i32})
    for i in b:range(0, count) do data[i] = data[i] * 2 end
    b:return_()
    local double, floats = m:compile():func("double"), ffi.new("float[2]", 1, 2.5)
    double(floats, 2)
    equal(floats[1], 5)
    fails("cannot convert", double, ffi.new("double[2]"), 2)
end

function tests.structs_and_vectors_through_a_callback()
    local m = cg.module()
    local record = m:struct({m.u8, m.f64, m.i32})
    local host = m:declare("host", record, {record})
    local b, lanes = m:define("f", record, {m:vector(m.i32, 4)})
    b:return_(b:call(host, {b:pack(record, {200, 1.5, (lanes * 2):sum()})}))
    local result = m:compile({host = function(r) return {r._0 + 1, r._1 * 2, r._2} end}):func("f")({1, 2, 3, 4})
    equal(("%d %d %d"):format(result._0, result._1, result._2), "201 3 20")
end

function tests.functions_outlive_all_else_and_pass_errors_on()
    local text = "declare i32 @host(i32)\ndefine i32 @f(i32 %x) { %y = call i32 @host(i32 %x)\nret i32 %y }"
    local function host(x) return x < 0 and error("below") or x + 1 end
    local f = cg.module({text = text}):compile({host = host}):func("f")
    for _ = 1, 3 do collectgarbage() end
    fails("below", f, -1)
    for i = 1, 1000 do equal(f(i), i + 1) end -- hot enough to be traced
end

function tests.entries_and_saved_code()
    local jit, m = cg.jit(), cg.module({text = "define i32 @f() { ret i32 1 }"})
    local signature, saved = m:func("f"):signature(), m:emit_saved_code()
    local entry = jit:lazy_entry(signature, function() return jit:add_saved_code(saved):func("f", signature) end)
    equal(entry(), 1)
    entry:replace(jit:callback(signature, function() return 2 end))
    entry:drop_old_targets()
    collectgarbage()
    equal(entry(), 2)
end

function tests.globals_hooks_and_inspection()
    local m, steps = cg.module(), {}
    local bytes = m:global_new("bytes", m:array(m.u8, 3))
    bytes:set_bytes(0, "\1\2\255")
    local b, index = m:define("f", m.i32, {m.i64})
    b:return_(b:address(bytes)[index]:cast(m.i32))
    m:on_time(function(step) steps[step] = true end)
    equal(m:compile():func("f")(2), 255)
    assert(steps.verify and next(cg.passes()))
    equal(bytes:bytes(), "\1\2\255")
    equal(b.func:block(1):terminator():op(), cg.Op.RETURN)
end

function tests.gpus()
    local function scale(target)
        local m = cg.module({target = target})
        local b, data, factor = m:define_kernel("scale", {m:pointer_to(m.f32, {space = cg.Space.GLOBAL}), m.f32})
        local i = b:op(cg.Op.GPU_THREAD_X)
        data[i] = data[i] * factor
        b:return_()
        return m
    end
    assert(scale("nvptx64-nvidia-cuda"):emit_assembly():match("%.entry scale.*%%tid%.x.*mul"))
    local program = cg.agx_program(scale("agx"):emit_object())
    local kernel = program:find_kernel("scale")
    local offset = program:argument_offset(kernel, 1)
    equal(program:uniforms(kernel, {("\0"):rep(8), "abcd"}, {1, 1, 1}):sub(offset + 1, offset + 4), "abcd")
    assert(#program:kernel_code(kernel) > 0)
end

function tests.the_example_and_the_manual()
    local printed
    setfenv(assert(loadfile(root .. "/examples/grey.lua")), setmetatable({print = function(line) printed = line end},
                                                                         {__index = _G}))()
    equal(printed, "1001 of 1001 pixels agree with Lua's")
    assert(loadstring(assert(io.open(root .. "/docs/bindings.md")):read("*a"):match("```lua\n(.-)```")))()
end

local failed = false
for name, test in pairs(tests) do
    local ok, problem = xpcall(test, function(problem) return debug.traceback(tostring(problem)) end)
    print(name .. ": " .. (ok and "ok" or problem))
    failed = failed or not ok
end
os.exit(not failed, true) -- and runs the finalizers
