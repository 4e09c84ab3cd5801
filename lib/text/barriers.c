/* Inline assembly with no text does nothing, but the optimizer may not know that: its operands pass through OP_OPAQUE,
 * and if it touches memory it is a fence for the compiler. */
#include "text/reader.h"

enum { MAX_OUTPUTS = 64 };

typedef struct Output {
    bool is_indirect;
    u32 argument; /* that points to an indirect one */
    Ref tied;     /* the input that it starts as */
} Output;

typedef struct Operands {
    Output outputs[MAX_OUTPUTS];
    u32 output_count, direct_count, arguments_used;
    bool touches_memory;
} Operands;

static Ref hide(Reader *r, Ref value) { return ir_unary(&r->b, OP_OPAQUE, value); }

static u32 take_argument(Reader *r, Operands *operands, const Call *call) {
    if (operands->arguments_used == call->count) reject(r, "the assembly has more constraints than operands");
    return operands->arguments_used++;
}

static void apply_constraint(Reader *r, Operands *operands, Str constraint, const Call *call) {
    if (constraint.data[0] == '~') {
        operands->touches_memory |= str_equal(constraint, STR("~{memory}"));
        return;
    }
    bool is_output = constraint.data[0] == '=';
    bool is_indirect = constraint.length > is_output && constraint.data[is_output] == '*';
    operands->touches_memory |= is_indirect;
    if (is_output) {
        if (operands->output_count == MAX_OUTPUTS) refuse(r, "the assembly has more than %d outputs", MAX_OUTPUTS);
        Output *output = &operands->outputs[operands->output_count++];
        *output = (Output){is_indirect, is_indirect ? take_argument(r, operands, call) : 0, 0};
        operands->direct_count += !is_indirect;
        return;
    }
    Ref input = call->args[take_argument(r, operands, call)];
    if (char_is_digit(constraint.data[0])) {
        u32 tie = 0;
        for (size_t i = 0; i < constraint.length && char_is_digit(constraint.data[i]) && tie < MAX_OUTPUTS; i++)
            tie = 10 * tie + (u32)(constraint.data[i] - '0');
        if (tie >= operands->output_count) reject(r, "an input of the assembly is tied to no output");
        operands->outputs[tie].tied = input;
    } else if (!ir_is_const(&r->work, input)) {
        hide(r, input);
    }
}

/* What a register that held `input` holds when it is read as `type`. */
static Ref pass_through(Reader *r, Ref input, Type type) {
    if (!input) return hide(r, ir_const(&r->work, type, 0));
    Builder *b = &r->b;
    TypeKind from = ir_info_of(b->fn, input)->kind, to = info_of_type(r, type)->kind;
    if (from == KIND_POINTER && to == KIND_INT) {
        input = ir_resize(b, OP_ZEXT, ir_cast(b, OP_PTRTOINT, input, TYPE_I64), type);
    } else if (from == KIND_INT && to == KIND_POINTER) {
        input = ir_cast(b, OP_INTTOPTR, widen_to_i64(r, input), type);
    } else {
        input = from == KIND_INT && to == KIND_INT ? ir_resize(b, OP_ZEXT, input, type)
                                                   : ir_cast(b, OP_BITCAST, input, type);
    }
    return hide(r, input);
}

static Ref build_outputs(Reader *r, const Operands *operands, const Call *call) {
    const TypeInfo *info = info_of_type(r, call->type);
    bool is_struct = operands->direct_count > 1;
    if (is_struct ? info->kind != KIND_STRUCT || info->count != operands->direct_count
                  : (call->type != TYPE_VOID) != operands->direct_count)
        reject(r, "the assembly's result does not match its outputs");
    Ref result = is_struct ? ir_poison(&r->work, call->type) : 0;
    for (u32 i = 0, field = 0; i < operands->output_count; i++) {
        Output output = operands->outputs[i];
        if (output.is_indirect) {
            Ref pointer = call->args[output.argument];
            Type pointee = call->params[output.argument].pointee;
            if (output.tied && !pointee) reject(r, "an indirect output of the assembly needs an 'elementtype'");
            if (output.tied) ir_store(&r->b, pointer, pass_through(r, output.tied, pointee), 0);
            hide(r, pointer);
        } else if (is_struct) {
            Type type = info_of_type(r, call->type)->fields[field].type;
            result = ir_insert_member(&r->b, result, pass_through(r, output.tied, type), field++);
        } else {
            result = pass_through(r, output.tied, call->type);
        }
    }
    return result;
}

Ref build_empty_asm(Reader *r, Str constraints, const Call *call) {
    Operands operands = {0};
    Ref last = ir_terminator(&r->work, r->b.block);
    for (size_t start = 0, end; start < constraints.length; start = end + 1) {
        for (end = start; end < constraints.length && constraints.data[end] != ',';) end++;
        if (end > start) apply_constraint(r, &operands, (Str){constraints.data + start, end - start}, call);
    }
    if (operands.arguments_used != call->count) reject(r, "the assembly has more operands than constraints");
    Ref result = build_outputs(r, &operands, call);
    /* Even with no operands, it keeps the loop or the function around it. */
    if (ir_terminator(&r->work, r->b.block) == last && !operands.touches_memory)
        hide(r, ir_const(&r->work, TYPE_I32, 0));
    Inst fence = {.op = OP_FENCE, .type = TYPE_VOID, .atomic = {ORDER_SEQ_CST, SCOPE_THREAD, 0}};
    if (operands.touches_memory) ir_insert(&r->b, &fence);
    return result;
}
