#include "analysis/known_bits.h"

enum { MAX_VISITS = 14, MAX_DEPTH = 5, MAX_PHI_OPERANDS = 4 };

typedef struct Query {
    const Function *fn;
    u32 visits_left;
} Query;

static const KnownBits NOTHING = {0, 0};

static KnownBits bits_of(Query *query, Ref ref, u32 depth);

static u64 sign_bit(u32 bits) { return (u64)1 << (bits - 1); }
static u64 greatest(KnownBits known, u32 bits) { return ~known.zeros & low_mask(bits); }
static KnownBits either(KnownBits a, KnownBits b) { return (KnownBits){a.zeros & b.zeros, a.ones & b.ones}; }
static KnownBits at_most(u64 limit) { return (KnownBits){limit ? ~low_mask(log2_floor(limit) + 1) : ~(u64)0, 0}; }

/* A bit of the sum is known where both operands are, and the least and the greatest sum agree on the carry. */
static KnownBits sum(KnownBits a, KnownBits b, u64 carry) {
    u64 most = ~a.zeros + ~b.zeros + carry, least = a.ones + b.ones + carry;
    u64 carries = ~(most ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones);
    u64 known = (a.zeros | a.ones) & (b.zeros | b.ones) & carries;
    return (KnownBits){~most & known, least & known};
}

static KnownBits product(KnownBits a, KnownBits b, u32 bits) {
    u64 most;
    KnownBits known = __builtin_mul_overflow(greatest(a, bits), greatest(b, bits), &most) ? NOTHING : at_most(most);
    known.zeros |= low_mask(trailing_zeros(~a.zeros) + trailing_zeros(~b.zeros));
    return known;
}

static KnownBits shifted(Op op, KnownBits x, KnownBits count, u32 bits) {
    if ((count.zeros | count.ones) != low_mask(bits) || count.ones >= bits) {
        if (op == OP_SHL) return (KnownBits){low_mask(trailing_zeros(~x.zeros)), 0};
        return op == OP_LSHR || x.zeros & sign_bit(bits) ? at_most(greatest(x, bits)) : NOTHING;
    }
    u32 by = (u32)count.ones;
    if (op == OP_SHL) return (KnownBits){x.zeros << by | low_mask(by), x.ones << by};
    if (op == OP_LSHR) return (KnownBits){x.zeros >> by | ~low_mask(bits - by), x.ones >> by};
    return (KnownBits){(u64)(sign_extend(x.zeros, bits) >> by), (u64)(sign_extend(x.ones, bits) >> by)};
}

static KnownBits of_binary(const Inst *inst, KnownBits x, KnownBits y, u32 bits) {
    u64 most_x = greatest(x, bits), most_y = greatest(y, bits), sign = sign_bit(bits);
    u64 both_nonnegative = x.zeros & y.zeros & sign;
    KnownBits known;
    switch (inst->op) {
    case OP_AND: return (KnownBits){x.zeros | y.zeros, x.ones & y.ones};
    case OP_OR: return (KnownBits){x.zeros & y.zeros, x.ones | y.ones};
    case OP_XOR: return (KnownBits){(x.zeros & y.zeros) | (x.ones & y.ones), (x.zeros & y.ones) | (x.ones & y.zeros)};
    case OP_SUB: return sum(x, (KnownBits){y.ones, y.zeros}, 1);
    case OP_ADD: known = sum(x, y, 0); break;
    case OP_MUL: known = product(x, y, bits); break;
    case OP_UDIV: return at_most(most_x / MAX(y.ones, 1U));
    case OP_UREM: return at_most(MIN(most_x, most_y - 1));
    case OP_SDIV: return both_nonnegative ? at_most(most_x) : NOTHING;
    case OP_SREM: return x.zeros & sign ? at_most(most_x) : NOTHING;
    case OP_UMIN: return at_most(MIN(most_x, most_y));
    case OP_SMAX: return (KnownBits){either(x, y).zeros | ((x.zeros | y.zeros) & sign), either(x, y).ones};
    case OP_UMAX:
    case OP_SMIN: return either(x, y);
    case OP_SHL:
        known = shifted(OP_SHL, x, y, bits);
        both_nonnegative = x.zeros & sign;
        break;
    default: return shifted(inst->op, x, y, bits);
    }
    if (inst->flags & FLAG_NSW && !(known.ones & sign)) known.zeros |= both_nonnegative;
    return known;
}

static Op cast_of(const Inst *inst) { return inst->op == OP_UNPACK ? inst->combiner : inst->op; }

static KnownBits of_extension(const Inst *inst, KnownBits x, u32 from) {
    if (cast_of(inst) == OP_SEXT) return (KnownBits){(u64)sign_extend(x.zeros, from), (u64)sign_extend(x.ones, from)};
    return (KnownBits){x.zeros | ~low_mask(from - (inst->flags & FLAG_NONNEGATIVE ? 1 : 0)), x.ones};
}

/* What a phi keeps through `phi + step`: low zeros, and a clear sign if the sum cannot wrap. */
static bool is_counter_step(const Function *fn, Ref phi, Ref operand, KnownBits *kept) {
    const Inst *step = ir_inst(fn, operand);
    if (step->op != OP_ADD || ir_arg(fn, operand, 0) != phi || !ir_is_const(fn, ir_arg(fn, operand, 1))) return false;
    i64 amount = ir_const_value(fn, ir_arg(fn, operand, 1));
    *kept = (KnownBits){low_mask(trailing_zeros((u64)amount)), 0};
    if (step->flags & FLAG_NSW && amount > 0) kept->zeros |= sign_bit(ir_bits(fn, phi));
    return true;
}

static KnownBits of_phi(Query *query, Ref phi, u32 depth) {
    Refs operands = ir_operands(query->fn, ir_inst(query->fn, phi));
    if (!operands.count || operands.count > MAX_PHI_OPERANDS) return NOTHING;
    KnownBits known = {~(u64)0, ~(u64)0}, kept = {~(u64)0, ~(u64)0}, step;
    bool has_start = false;
    for (u32 i = 0; i < operands.count && known.zeros | known.ones; i++) {
        if (!operands.items[i]) return NOTHING;
        Ref operand = ir_resolve(query->fn, operands.items[i]);
        if (is_counter_step(query->fn, phi, operand, &step)) {
            kept = either(kept, step);
        } else {
            known = either(known, bits_of(query, operand, MAX(depth, MAX_DEPTH - 2)));
            has_start = true;
        }
    }
    return has_start ? either(known, kept) : NOTHING;
}

static KnownBits of_inst(Query *query, Ref ref, u32 bits, u32 depth) {
    const Function *fn = query->fn;
    const Inst *inst = ir_inst(fn, ref);
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX: {
        KnownBits y = bits_of(query, inst->args[1], depth);
        bool needs_both = inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_XOR;
        if (needs_both && !(y.zeros | y.ones)) return NOTHING;
        return of_binary(inst, bits_of(query, inst->args[0], depth), y, bits);
    }
    case OP_TRUNC:
    case OP_SPLAT: return bits_of(query, inst->args[0], depth);
    case OP_UNPACK:
        if (inst->combiner != OP_ZEXT && inst->combiner != OP_SEXT) return NOTHING;
        /* fall through */
    case OP_ZEXT:
    case OP_SEXT: return of_extension(inst, bits_of(query, inst->args[0], depth), ir_bits(fn, ir_arg(fn, ref, 0)));
    case OP_GPU_ID: return at_most(gpu_id_limit(inst->variant));
    case OP_VSCALE: return at_most(MAX_VSCALE);
    case OP_CTPOP:
    case OP_CTLZ:
    case OP_CTTZ: return at_most(bits - (inst->flags & FLAG_NONZERO ? 1 : 0));
    case OP_ABS: return (KnownBits){inst->flags & FLAG_NSW ? sign_bit(bits) : 0, 0};
    case OP_SELECT: {
        KnownBits if_false = bits_of(query, inst->args[2], depth);
        return if_false.zeros | if_false.ones ? either(if_false, bits_of(query, inst->args[1], depth)) : NOTHING;
    }
    case OP_PHI: return of_phi(query, ref, depth);
    default: return NOTHING;
    }
}

static KnownBits bits_of(Query *query, Ref ref, u32 depth) {
    ref = ir_resolve(query->fn, ref);
    const Inst *inst = ir_inst(query->fn, ref);
    const TypeInfo *info = ir_info(query->fn, inst->type);
    if (info->lane_kind != KIND_INT || info->bits > 64) return NOTHING;
    u64 mask = low_mask(info->bits);
    if (inst->op == OP_CONST) return (KnownBits){~inst_const_bits(inst) & mask, inst_const_bits(inst)};
    if (depth >= MAX_DEPTH || !query->visits_left) return NOTHING;
    query->visits_left--;
    KnownBits known = of_inst(query, ref, info->bits, depth + 1);
    return (KnownBits){known.zeros & mask, known.ones & ~known.zeros & mask};
}

KnownBits known_bits(const Function *fn, Ref ref) { return bits_of(&(Query){fn, MAX_VISITS}, ref, 0); }

bool known_nonnegative(const Function *fn, Ref ref) {
    ref = ir_resolve(fn, ref);
    u32 bits = ir_bits(fn, ref);
    return ir_op(fn, ref) == OP_ZEXT || (bits && bits <= 64 && known_bits(fn, ref).zeros & sign_bit(bits));
}

static u32 sign_bits_of(Query *query, Ref ref, u32 depth) {
    const Function *fn = query->fn;
    ref = ir_resolve(fn, ref);
    const Inst *inst = ir_inst(fn, ref);
    u32 bits = ir_bits(fn, ref);
    if (bits > 64) return 1;
    Op op = depth < MAX_DEPTH - 2 ? cast_of(inst) : OP_NONE;
    if (op == OP_SEXT) return bits - ir_bits(fn, ir_arg(fn, ref, 0)) + sign_bits_of(query, inst->args[0], depth + 1);
    if (op == OP_ASHR && ir_is_const(fn, ir_arg(fn, ref, 1))) {
        u64 count = MIN(ir_const_bits(fn, ir_arg(fn, ref, 1)), bits) + sign_bits_of(query, inst->args[0], depth + 1);
        return (u32)MIN(count, bits);
    }
    if (op == OP_SELECT || op == OP_SMIN || op == OP_SMAX || op == OP_ADD || op == OP_SUB) {
        const Ref *pair = inst->args + (op == OP_SELECT);
        u32 second = sign_bits_of(query, pair[1], depth + 1);
        u32 first = second > 1 ? sign_bits_of(query, pair[0], depth + 1) : 1, least = MIN(first, second);
        return least - (least > 1 && (op == OP_ADD || op == OP_SUB));
    }
    KnownBits known = bits_of(query, ref, depth);
    u64 unlike_sign = ~(known.zeros & sign_bit(bits) ? known.zeros : known.ones) & low_mask(bits);
    return unlike_sign ? MAX(bits - 1 - log2_floor(unlike_sign), 1U) : bits;
}

u32 known_sign_bits(const Function *fn, Ref ref) { return sign_bits_of(&(Query){fn, MAX_VISITS}, ref, 0); }

static bool is_nonnull(const Function *fn, Ref ref) {
    if (ir_type(fn, ref) != TYPE_PTR || (fn->symbol && ir_own_symbol(fn)->flags & FN_NULL_IS_VALID)) return false;
    for (u32 depth = 0; depth < MAX_DEPTH; depth++) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op == OP_SLOT || inst->op == OP_ALLOCA) return true;
        if (inst->op == OP_PARAM)
            return ir_signature(fn->module, fn->signature)->params[inst->index].flags & (PARAM_NON_NULL | PARAM_BYVAL);
        if (inst->op == OP_SYMBOL) {
            const Symbol *symbol = ir_symbol(fn->module, inst->symbol);
            return symbol->defined || symbol->linkage != LINKAGE_WEAK;
        }
        if (inst->op != OP_PTRADD || !(inst->flags & (FLAG_INBOUNDS | FLAG_NUW))) return false;
        if (ir_is_const(fn, ir_arg(fn, ref, 1)) && ir_const_bits(fn, ir_arg(fn, ref, 1))) return true;
        ref = ir_arg(fn, ref, 0);
    }
    return false;
}

bool known_nonzero(const Function *fn, Ref ref) {
    ref = ir_resolve(fn, ref);
    return ir_info_of(fn, ref)->lane_kind == KIND_POINTER ? is_nonnull(fn, ref) : known_bits(fn, ref).ones != 0;
}

static bool is_well_defined(const Function *fn, Ref ref, u32 depth) {
    const Inst *inst = ir_inst(fn, ir_resolve(fn, ref));
    switch (inst->op) {
    case OP_CONST:
    case OP_WIDE:
    case OP_SYMBOL:
    case OP_SLOT:
    case OP_FREEZE:
    case OP_GPU_ID:
    case OP_VSCALE: return true;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ICMP:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
        return !inst->flags && depth < MAX_DEPTH - 2 && is_well_defined(fn, inst->args[0], depth + 1) &&
               (!inst->args[1] || is_well_defined(fn, inst->args[1], depth + 1));
    default: return false;
    }
}

bool known_well_defined(const Function *fn, Ref ref) { return is_well_defined(fn, ref, 0); }
