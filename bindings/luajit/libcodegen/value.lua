-- Values, whose operators build instructions with C's meaning. Lua cannot overload comparisons, so those are methods.
local handle = require("libcodegen.handle")
local enums = require("libcodegen.library").enums

local TypeKind, Op, hinted = enums.TypeKind, enums.Op, handle.hinted
local Value, Variable = handle.classes.Value, handle.classes.Variable

local function home_of(x, y)
    local value = getmetatable(x) == Value and x or y
    return value.home or error("this value was inspected, not built; get one to build with from builder:adopt", 0)
end

function Value:type()
    return hinted(handle.plain.Value.type(self), self.hint)
end

local function lane_kind(type)
    return (type:kind() == TypeKind.VECTOR and type:element() or type):kind()
end

-- The operation for signed integers, unsigned ones and floats.
local function operator(signed, unsigned, real)
    local is_shift, is_comparison = signed == Op.SHL or signed == Op.ASHR, signed >= Op.EQ and signed <= Op.SGE
    return function(left, right)
        local b = home_of(left, right)
        local x, y = b:alike(left, right)
        local type, hint = x:type(), {unsigned = x.hint.unsigned or (y.hint.unsigned and not is_shift)}
        local op = (hint.unsigned or type:is_unsigned() or lane_kind(type) == TypeKind.POINTER) and unsigned or signed
        if lane_kind(type) == TypeKind.FLOAT then op = real or error("this needs integers, not " .. type:name(), 2) end
        return hinted(b:binary(op, x, y), not is_comparison and hint)
    end
end

local add, subtract = operator(Op.ADD, Op.ADD, Op.FADD), operator(Op.SUB, Op.SUB, Op.FSUB)
Value.__mul = operator(Op.MUL, Op.MUL, Op.FMUL)
Value.__div = operator(Op.SDIV, Op.UDIV, Op.FDIV)
Value.__mod = operator(Op.SREM, Op.UREM, Op.FREM)
Value.band, Value.bor, Value.bxor = operator(Op.AND, Op.AND), operator(Op.OR, Op.OR), operator(Op.XOR, Op.XOR)
Value.shl, Value.shr = operator(Op.SHL, Op.SHL), operator(Op.ASHR, Op.LSHR)
Value.min, Value.max = operator(Op.SMIN, Op.UMIN, Op.MINNUM), operator(Op.SMAX, Op.UMAX, Op.MAXNUM)
Value.eq, Value.ne = operator(Op.EQ, Op.EQ, Op.FOEQ), operator(Op.NE, Op.NE, Op.FUNE)
Value.lt, Value.le = operator(Op.SLT, Op.ULT, Op.FOLT), operator(Op.SLE, Op.ULE, Op.FOLE)
Value.gt, Value.ge = operator(Op.SGT, Op.UGT, Op.FOGT), operator(Op.SGE, Op.UGE, Op.FOGE)

local function is_pointer(x)
    return getmetatable(x) == Value and x:type():kind() == TypeKind.POINTER
end

local function pointee_of(pointer)
    return pointer.hint.pointee or error("this has no pointee; give it one with :cast(module:pointer_to(type))", 0)
end

-- A pointer moves by whole pointees.
function Value.__add(x, y)
    if is_pointer(y) and not is_pointer(x) then return y + x end
    if not is_pointer(x) then return add(x, y) end
    local b = home_of(x)
    return hinted(b:element_address(pointee_of(x), x, {b:index(y)}, 0), x.hint)
end

function Value.__sub(x, y)
    if is_pointer(x) then return x + -home_of(x):index(y) end
    return subtract(x, y)
end

function Value:__unm()
    return lane_kind(self:type()) == TypeKind.FLOAT and home_of(self):op(Op.FNEG, self) or 0 - self
end

function Value:bnot()
    return self:bxor(-1)
end

function Value:abs()
    if self:type():is_unsigned() then return self end
    return home_of(self):op(lane_kind(self:type()) == TypeKind.FLOAT and Op.FABS or Op.ABS, self)
end

-- Of a vector's lanes, in any order.
function Value:sum()
    return home_of(self):op(lane_kind(self:type()) == TypeKind.FLOAT and Op.REDUCE_FADD or Op.REDUCE_ADD, self)
end

local function conversion(source, target)
    local from, to, grows = lane_kind(source), lane_kind(target), target:bits() > source:bits()
    if from == TypeKind.INT and to == TypeKind.INT then
        return not grows and Op.TRUNC or source:is_unsigned() and Op.ZEXT or Op.SEXT
    elseif from == TypeKind.FLOAT and to == TypeKind.FLOAT then
        return grows and Op.FPEXT or Op.FPTRUNC
    elseif from == TypeKind.INT and to == TypeKind.FLOAT then
        return source:is_unsigned() and Op.UITOFP or Op.SITOFP
    elseif from == TypeKind.FLOAT and to == TypeKind.INT then
        return target:is_unsigned() and Op.FPTOUI or Op.FPTOSI
    elseif from == TypeKind.POINTER and (to == TypeKind.INT or to == TypeKind.POINTER) then
        return to == TypeKind.INT and Op.PTRTOINT or Op.SPACE_CAST
    elseif from == TypeKind.INT and to == TypeKind.POINTER then
        return Op.INTTOPTR
    end
    error(("cannot cast %s to %s"):format(source:name(), target:name()), 0)
end

-- As in C. A scalar type converts each lane of a vector.
function Value:cast(target)
    local source = self:type()
    if source:kind() == TypeKind.VECTOR and target:kind() ~= TypeKind.VECTOR then
        target = self.module:vector(target, source:count(), {scalable = source:is_scalable()})
    end
    if source == target then return hinted(self, target.hint) end
    if target:bits() == 1 then return self:ne(0) end
    return hinted(home_of(self):convert(conversion(source, target), self, target), target.hint)
end

-- Loads through a pointer, or gives a lane, an element or a field. As with cdata, the first is 0.
function Value:__index(key)
    if type(key) == "string" then return Value[key] end
    local b, kind = home_of(self), self:type():kind()
    if kind == TypeKind.POINTER then return b:load(pointee_of(self), self + key) end
    if kind == TypeKind.VECTOR then return b:op(Op.EXTRACT_LANE, self, b:index(key)) end
    return hinted(b:extract(self, key), self.hint[kind == TypeKind.STRUCT and key + 1 or 1])
end

function Value:__newindex(key, value)
    if self.hint.const then error("cannot store through a pointer to const", 2) end
    local b = home_of(self)
    b:store(self + key, b:exactly(pointee_of(self), value))
end

function Value:unpack()
    local members = {}
    for index = 1, self:type():count() do members[index] = self[index - 1] end
    return unpack(members)
end

function Variable:get()
    return hinted(self.home:variable_get(self), self.type.hint)
end

function Variable:set(value)
    self.home:variable_set(self, self.home:exactly(self.type, value))
end
