-- Building a function's body. Branches take functions, and loops are `for` statements whose body runs once.
local ffi = require("ffi")
local handle = require("libcodegen.handle")
local enums = require("libcodegen.library").enums

local TypeKind, Op, hinted, plain = enums.TypeKind, enums.Op, handle.hinted, handle.plain.Builder
local Builder, Function, Value = handle.classes.Builder, handle.classes.Function, handle.classes.Value

local function is_value(x) return getmetatable(x) == Value end

function Function:declared_signature()
    return hinted(handle.plain.Function.declared_signature(self), self.module.hints[self:name()])
end

for _, name in ipairs({"define", "builder"}) do
    Function[name] = function(self)
        local b = handle.plain.Function[name](self)
        b.func, b.loops = self, {}
        return b
    end
end

-- Operands.

function Builder:param(index)
    return hinted(plain.param(self, index), self.func:declared_signature():type(index).hint)
end

function Builder:params()
    local params = {}
    for index = 1, self.func:declared_signature():param_count() do params[index] = self:param(index - 1) end
    return unpack(params)
end

-- From a number, a 64-bit cdata or a boolean; in every lane, if the type is a vector.
function Builder:const(target, number)
    if type(number) == "boolean" then number = number and 1 or 0 end
    if type(number) ~= "number" and type(number) ~= "cdata" then
        error("expected a Value or a number, not a " .. type(number), 0)
    end
    if target:element():kind() == TypeKind.FLOAT then return self:const_float(target, tonumber(number)) end
    local bits, size = target:bits(), tonumber(number)
    local is_exact = type(number) == "cdata" and bits >= 64
    if not is_exact and (size % 1 ~= 0 or size < -2 ^ (math.min(bits, 64) - 1) or size >= 2 ^ math.min(bits, 64)) then
        error(("%s does not fit in %s"):format(tostring(number), target:name()), 0)
    end
    if size < 2 ^ 63 or ffi.istype("int64_t", number) then
        return hinted(self:const_int(target, number), target.hint)
    end
    local words = {ffi.cast("uint64_t", number)}
    for index = 2, math.ceil(bits / 64) do words[index] = 0 end
    return hinted(self:const_words(target, words), target.hint)
end

-- The same value, which was found by inspection, with operators that build here.
function Builder:adopt(value)
    return handle.wrap("Value", value.pointer, self)
end

function Builder:variable(type, first)
    local variable = self:variable_new(type)
    if first ~= nil then variable:set(first) end
    return variable
end

function Builder:variable_new(type)
    local variable = plain.variable_new(self, type)
    variable.type = type
    return variable
end

function Builder:exactly(type, operand)
    if not is_value(operand) then return self:const(type, operand) end
    if type:kind() == TypeKind.VECTOR and operand:type() == type:element() then
        return hinted(self:convert(Op.SPLAT, operand, type), operand.hint)
    end
    if operand:type() ~= type then
        error(("expected %s, not %s; convert it with :cast"):format(type:name(), operand:type():name()), 0)
    end
    return operand
end

-- A number beside a value takes its type, and a scalar beside a vector goes into every lane.
function Builder:alike(...)
    local operands, widest = {...}, nil
    for _, operand in pairs(operands) do
        if is_value(operand) and (not widest or operand:type():kind() == TypeKind.VECTOR) then
            widest = operand:type()
        end
    end
    if not widest then error("numbers alone have no type; make one a Value with builder:const", 0) end
    for index = 1, select("#", ...) do operands[index] = self:exactly(widest, operands[index]) end
    return unpack(operands)
end

function Builder:index(index)
    if not is_value(index) then return self:const(self.module.i64, index) end
    if index:type():kind() ~= TypeKind.INT then error("an index must be an integer, not " .. index:type():name(), 0) end
    return index:cast(self.module.i64)
end

local function condition_of(b, condition)
    if not is_value(condition) then error("a condition must be a Value, as from x:eq(y) or x:lt(y)", 3) end
    return condition:cast(b.module.bool)
end

local function arguments_for(b, signature, arguments)
    local converted = {unpack(arguments)}
    for index, type in ipairs(signature:params()) do converted[index] = b:exactly(type, arguments[index]) end
    return converted
end

-- Instructions that take Lua's numbers, or keep signs and pointees.

-- Any operation whose type follows from its operands; `build` takes the rest. A number takes the type of the first
-- Value that is not a pointer.
function Builder:op(op, ...)
    local operands, literal = {...}, nil
    for _, operand in ipairs(operands) do
        if is_value(operand) and operand:type():kind() ~= TypeKind.POINTER then literal = literal or operand:type() end
    end
    literal = literal or is_value(operands[1]) and operands[1].hint.pointee or self.module.i64
    for index, operand in ipairs(operands) do
        if not is_value(operand) then operands[index] = self:const(literal, operand) end
    end
    local result = self:build(op, nil, operands, 0)
    return hinted(result, result:type():bits() == literal:bits() and literal.hint)
end

function Builder:select(condition, if_true, if_false)
    local x, y = self:alike(if_true, if_false)
    return hinted(plain.select(self, condition_of(self, condition), x, y), y.hint.unsigned and y.hint or x.hint)
end

function Builder:load(type, pointer)
    return hinted(plain.load(self, type, pointer), type.hint)
end

function Builder:load_interleaved(vector, count, pointer, mask)
    local fields, hints = plain.load_interleaved(self, vector, count, pointer, mask), {}
    for index = 1, count do hints[index] = vector.hint end
    return hinted(fields, count == 1 and vector.hint or hints)
end

function Builder:lane_mask(vector, index, limit)
    return plain.lane_mask(self, vector, self:alike(index, limit))
end

function Builder:phi(type)
    return hinted(plain.phi(self, type), type.hint)
end

-- An array decays, as in C.
local function pointing_to(pointer, type)
    return hinted(pointer, {pointee = type:kind() == TypeKind.ARRAY and type:element() or type})
end

function Builder:slot(type)
    return pointing_to(plain.slot(self, type), type)
end

function Builder:address(symbol)
    local address = plain.address(self, symbol)
    if getmetatable(symbol) ~= handle.classes.Global then return address end
    return pointing_to(address, hinted(symbol:type(), self.module.hints[symbol:name()]))
end

function Builder:field_address(type, pointer, index)
    return pointing_to(plain.field_address(self, type, pointer, index), type:union_member(index) or type:field(index))
end

function Builder:call(callee, arguments)
    local signature = callee:declared_signature()
    return hinted(plain.call(self, callee, arguments_for(self, signature, arguments)), signature:result().hint)
end

function Builder:indirect_call(signature, callee, arguments)
    local result = plain.indirect_call(self, signature, callee, arguments_for(self, signature, arguments))
    return hinted(result, signature:result().hint)
end

-- A struct, a tuple or an array from its members.
function Builder:pack(type, members)
    if #members ~= type:count() then error(("%s has %d members"):format(type:name(), type:count()), 2) end
    local packed = self:const_poison(type)
    for index, member in ipairs(members) do
        local member_type = type:kind() == TypeKind.STRUCT and type:field(index - 1) or type:element()
        packed = self:insert(packed, self:exactly(member_type, member), index - 1)
    end
    return hinted(packed, type.hint)
end

function Builder:return_(value)
    return plain.return_(self, value ~= nil and self:exactly(self.func:declared_signature():result(), value) or nil)
end

-- Control flow. A block that nothing reaches stays empty, and the library ignores it.

local function fall_to(b, block)
    local here = b:block()
    if not here:terminator() and (here:predecessor_count() > 0 or here:first()) then b:jump(block) end
end

function Builder:if_(condition, if_true, if_false)
    local blocks, after = {self:block_new(), if_false and self:block_new()}, self:block_new()
    self:branch(condition_of(self, condition), blocks[1], blocks[2] or after)
    for index, arm in ipairs({if_true, if_false}) do
        self:move_to(blocks[index])
        arm()
        fall_to(self, after)
    end
    self:move_to(after)
end

-- An iterator that gives `value` once, and then ends the loop.
local function once(b, value, again, done, finish)
    table.insert(b.loops, {again = again, done = done})
    return function(_, previous)
        if previous == nil then return value end
        table.remove(b.loops)
        fall_to(b, again)
        if finish then finish() end
        b:move_to(done)
    end
end

-- Repeats until while_, break_ or return_ leaves it.
function Builder:loop()
    local head = self:block_new()
    self:jump(head)
    self:move_to(head)
    return once(self, true, head, self:block_new())
end

-- From `first` up to, or down to, but not including `stop`. A step that is a Value must be positive.
function Builder:range(first, stop, step)
    step = step or 1
    if not is_value(first) and not is_value(stop) and not is_value(step) then first = self:index(first) end
    if not is_value(step) and step == 0 then error("the step must not be zero", 2) end
    local falls = not is_value(step) and step < 0
    local start, limit, stride = self:alike(first, stop, falls and -step or step)
    local counter = self:variable(hinted(start:type(), {unsigned = start.hint.unsigned or limit.hint.unsigned}), start)
    local body, advance, done = self:block_new(), self:block_new(), self:block_new()
    local is_before = falls and Value.gt or Value.lt
    self:branch(is_before(start, limit), body, done)
    self:move_to(body)
    local index = counter:get()
    return once(self, index, advance, done, function()
        if advance:predecessor_count() == 0 then return end
        self:move_to(advance)
        local following = falls and index - stride or index + stride
        counter:set(following)
        if not is_value(step) and (step == 1 or step == -1) then
            self:branch(is_before(following, limit), body, done)
        else -- `following` may have wrapped
            self:branch(self:binary(Op.UGT, falls and index - limit or limit - index, stride), body, done)
        end
    end)
end

local function innermost(b)
    return b.loops[#b.loops] or error("this is not inside a loop", 3)
end

function Builder:continue_()
    self:jump(innermost(self).again)
end

function Builder:break_()
    self:jump(innermost(self).done)
end

-- Leaves the innermost loop here, unless the condition holds.
function Builder:while_(condition)
    local done, rest = innermost(self).done, self:block_new()
    self:branch(condition_of(self, condition), rest, done)
    self:move_to(rest)
end
