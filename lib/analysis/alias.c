#include "analysis/alias.h"

#include "base/bitset.h"

enum { MAX_ADDS = 32, MAX_ALIAS_TYPE_DEPTH = 32 };

Location location_at(const Function *fn, Ref pointer, i64 size, u32 tag) {
    Location location = {.base = ir_resolve(fn, pointer), .size = size, .tag = tag};
    u64 offset = 0;
    for (u32 adds = 0; adds < MAX_ADDS && ir_op(fn, location.base) == OP_PTRADD; adds++) {
        const Inst *add = ir_inst(fn, location.base);
        Ref term = ir_resolve(fn, add->args[1]);
        if (ir_is_const(fn, term)) {
            offset += ir_const_bits(fn, term);
        } else {
            if (location.index) break;
            if (ir_op(fn, term) == OP_ADD && ir_is_const(fn, ir_arg(fn, term, 1))) {
                offset += ir_const_bits(fn, ir_arg(fn, term, 1));
                term = ir_arg(fn, term, 0);
            }
            location.index = term;
        }
        location.base = ir_resolve(fn, add->args[0]);
    }
    location.offset = (i64)offset;
    return location;
}

static i64 length_of(const Function *fn, Ref copy) {
    Ref length = ir_arg(fn, copy, 2);
    return ir_is_const(fn, length) && ir_const_value(fn, length) >= 0 ? ir_const_value(fn, length) : UNKNOWN_SIZE;
}

Location location_of(const Function *fn, Ref access) {
    const Inst *inst = ir_inst(fn, access);
    if (inst->op >= OP_MEMCPY && inst->op <= OP_MEMSET) return location_at(fn, inst->args[0], length_of(fn, access), 0);
    Size size = type_store_size(ir_info_of(fn, inst->type == TYPE_VOID ? inst->args[1] : access));
    return location_at(fn, inst->args[0], size.scaled ? UNKNOWN_SIZE : size.fixed, inst->alias_tag);
}

Location location_copied_by(const Function *fn, Ref copy) {
    return location_at(fn, ir_arg(fn, copy, 1), length_of(fn, copy), 0);
}

static const Param *param_of(const Function *fn, const Inst *param) {
    return &ir_signature(fn->module, fn->signature)->params[param->index];
}

/* How many bytes are certain to be there. */
static i64 least_size(const Function *fn, const Inst *object) {
    if (object->op == OP_SLOT) return ir_slot_size(object).fixed;
    if (object->op == OP_PARAM) {
        const Param *param = param_of(fn, object);
        return param->flags & PARAM_BYVAL ? ir_info(fn, param->pointee)->size.fixed : 0;
    }
    if (object->op != OP_SYMBOL && object->op != OP_TLS_ADDRESS) return 0;
    const Symbol *symbol = ir_symbol(fn->module, object->symbol);
    bool may_be_absent = !symbol->defined && symbol->linkage == LINKAGE_WEAK;
    return symbol->kind == SYMBOL_VARIABLE && !may_be_absent ? ir_info(fn, symbol->type)->size.fixed : 0;
}

bool location_is_dereferenceable(const Function *fn, const Location *location) {
    Location whole = {.base = location->base, .size = least_size(fn, ir_inst(fn, location->base))};
    return location_covers(&whole, location);
}

/* Objects, and their escapes. */

static Ref without_adds(const Function *fn, Ref pointer) {
    pointer = ir_resolve(fn, pointer);
    for (u32 adds = 0; ir_op(fn, pointer) == OP_PTRADD; adds++) {
        if (adds == MAX_ADDS) return 0;
        pointer = ir_resolve(fn, ir_inst(fn, pointer)->args[0]);
    }
    return pointer;
}

static bool is_choice(Op op) { return op == OP_PHI || op == OP_SELECT; }

static Ref leader_of(Aliasing *aliasing, Ref ref) {
    Ref *groups = aliasing->groups;
    for (; groups[ref]; ref = groups[ref])
        if (groups[groups[ref]]) groups[ref] = groups[groups[ref]];
    return ref;
}

static void add_source(Aliasing *aliasing, Ref leader, Ref source) {
    Ref known = aliasing->sources[leader];
    aliasing->sources[leader] = !known || known == source ? source : leader;
    if (aliasing->sources[leader] == source) return;
    bitset_add(aliasing->escaped, known);
    bitset_add(aliasing->escaped, source);
}

static void join_choice(Aliasing *aliasing, Ref choice, Ref operand) {
    const Function *fn = aliasing->fn;
    Ref leader = leader_of(aliasing, choice), source = without_adds(fn, operand);
    if (!source) {
        bitset_add(aliasing->escaped, 0);
    } else if (!is_choice(ir_op(fn, source))) {
        add_source(aliasing, leader, source);
    } else if (leader_of(aliasing, source) != leader) {
        Ref other = leader_of(aliasing, source);
        aliasing->groups[other] = leader;
        if (aliasing->sources[other]) add_source(aliasing, leader, aliasing->sources[other]);
    }
}

u32 argument_flags(const Function *fn, Ref call, u32 index) {
    u32 flags = ir_signature(fn->module, ir_inst(fn, call)->signature)->params[index].flags;
    SymbolId callee = ir_callee(fn, call);
    if (callee && ir_symbol(fn->module, callee)->kind == SYMBOL_FUNCTION) {
        const Signature *own = ir_signature(fn->module, ir_symbol(fn->module, callee)->signature);
        if (index < own->count) flags |= own->params[index].flags & ~PARAM_ABI_FLAGS;
    }
    return flags & PARAM_BYVAL ? flags | PARAM_NO_CAPTURE | PARAM_READ_ONLY : flags;
}

static bool captures(const Function *fn, Ref user, u32 operand) {
    switch (ir_op(fn, user)) {
    case OP_STORE:
    case OP_MASKED_STORE: return operand != 0;
    case OP_CALL: return !operand || !(argument_flags(fn, user, operand - 1) & PARAM_NO_CAPTURE);
    default: return true;
    }
}

/* Bit 0 of `escaped` says that a pointer of unknown origin escaped, and with it everything. */
static void find_escapes(Aliasing *aliasing) {
    const Function *fn = aliasing->fn;
    u32 count = aliasing->count = fn->insts.count;
    aliasing->groups = arena_zeroed(aliasing->arena, Ref, count);
    aliasing->sources = arena_zeroed(aliasing->arena, Ref, count);
    aliasing->escaped = bitset_new(aliasing->arena, count);
    u64 *passed_on = bitset_new(aliasing->arena, count);
    U32Vec choices = {0};
    for (Ref ref = 1; ref < count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        Op op = inst->op;
        if (!inst->block || (op >= OP_ADD && op <= OP_FCMP) || op == OP_LOAD || op == OP_JUMP || op == OP_BRANCH ||
            op == OP_INVOKE || (op >= OP_MEMCPY && op <= OP_MEMSET) || op == OP_MASKED_LOAD || op == OP_PREFETCH ||
            (op == OP_PTRADD && inst->type == TYPE_PTR))
            continue;
        Refs operands = ir_operands(fn, inst);
        for (u32 i = 0; i < operands.count; i++) {
            if (ir_type(fn, operands.items[i]) != TYPE_PTR) continue;
            if (is_choice(op)) {
                join_choice(aliasing, ref, operands.items[i]);
            } else if (captures(fn, ref, i)) {
                Ref source = without_adds(fn, operands.items[i]);
                if (!is_choice(ir_op(fn, source)))
                    bitset_add(aliasing->escaped, source);
                else if (bitset_insert(passed_on, source))
                    vec_push(aliasing->arena, &choices, source);
            }
        }
    }
    vec_each (choice, &choices) {
        Ref source = aliasing->sources[leader_of(aliasing, *choice)];
        if (source) bitset_add(aliasing->escaped, source);
    }
}

Ref alias_object(Aliasing *aliasing, Ref pointer) {
    const Function *fn = aliasing->fn;
    Ref object = without_adds(fn, pointer);
    if (!is_choice(ir_op(fn, object))) return object;
    if (!aliasing->count) find_escapes(aliasing);
    return object < aliasing->count ? ir_resolve(fn, aliasing->sources[leader_of(aliasing, object)]) : 0;
}

/* Distinct from every object that the caller could name. */
static bool is_local(const Function *fn, Ref object) {
    const Inst *inst = ir_inst(fn, object);
    switch (inst->op) {
    case OP_SLOT:
    case OP_ALLOCA: return true;
    case OP_PARAM: return param_of(fn, inst)->flags & (PARAM_NOALIAS | PARAM_BYVAL);
    case OP_CALL: return ir_signature(fn->module, inst->signature)->result.flags & PARAM_NOALIAS;
    default: return false;
    }
}

bool alias_escapes(Aliasing *aliasing, Ref object) {
    if (ir_type(aliasing->fn, object) != TYPE_PTR) return true;
    if (!aliasing->count) find_escapes(aliasing);
    return object >= aliasing->count || bitset_has(aliasing->escaped, object) || bitset_has(aliasing->escaped, 0);
}

bool alias_is_private(Aliasing *aliasing, Ref object) {
    return is_local(aliasing->fn, object) && !alias_escapes(aliasing, object);
}

static const Symbol *variable_at(const Function *fn, Ref object) {
    const Inst *inst = ir_inst(fn, object);
    if (inst->op != OP_SYMBOL && inst->op != OP_TLS_ADDRESS) return NULL;
    const Symbol *symbol = ir_symbol(fn->module, inst->symbol);
    return symbol->kind == SYMBOL_VARIABLE ? symbol : NULL;
}

static bool objects_differ(Aliasing *aliasing, Ref a, Ref b) {
    const Function *fn = aliasing->fn;
    if (a == b || !a || !b) return false;
    const Symbol *variable_a = variable_at(fn, a), *variable_b = variable_at(fn, b);
    if (variable_a && variable_b) return variable_a != variable_b;
    bool local_a = is_local(fn, a), local_b = is_local(fn, b);
    if (local_a && (local_b || variable_b || ir_op(fn, b) == OP_PARAM)) return true;
    if (local_b && (variable_a || ir_op(fn, a) == OP_PARAM)) return true;
    return (local_a && alias_is_private(aliasing, a)) || (local_b && alias_is_private(aliasing, b));
}

/* Types. */

/* Steps into the member that holds `*offset`, which from a scalar leads to its parent. */
static u32 member_at(const Module *module, u32 type, u64 *offset) {
    const AliasType *info = &module->alias_types.items[type];
    u32 low = 0, high = info->count;
    if (!high) return 0;
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        *(info->members[middle].offset <= *offset ? &low : &high) = middle;
    }
    *offset -= info->members[low].offset;
    return info->members[low].type;
}

typedef struct Descent {
    bool met_other, overlaps;
    u32 root;
} Descent;

/* Follows `outer` down to the root, looking for the type of the object that `inner` is a part of. */
static Descent descend(const Module *module, const AliasTag *outer, const AliasTag *inner) {
    u64 offset = outer->offset;
    u32 type = outer->base;
    for (u32 depth = 0; depth < MAX_ALIAS_TYPE_DEPTH; depth++) {
        if (type == inner->base)
            return (Descent){true, offset == inner->offset || type == outer->access || type == inner->access, 0};
        u32 member = member_at(module, type, &offset);
        if (!member) return (Descent){.root = type};
        type = member;
    }
    return (Descent){true, true, 0};
}

static bool tags_may_alias(const Module *module, u32 first, u32 second) {
    const AliasTag *a = &module->alias_tags.items[first], *b = &module->alias_tags.items[second];
    if (first == second || !a->base || !b->base) return true;
    Descent from_a = descend(module, a, b);
    if (from_a.met_other) return from_a.overlaps;
    Descent from_b = descend(module, b, a);
    return from_b.met_other ? from_b.overlaps : from_a.root != from_b.root;
}

/* Queries. */

static bool ends_before(const Location *a, const Location *b) {
    return a->size != UNKNOWN_SIZE && (i64)((u64)b->offset - (u64)a->offset) >= a->size;
}

/* Whether it is worth a walk over the function to see through a choice between pointers. */
static bool may_have_private_objects(const Function *fn) {
    enum { MAX_PARAMETERS_SEARCHED = 16 };
    u32 count = ir_signature(fn->module, fn->signature)->count;
    for (u32 i = 0; i < count; i++)
        if (i == MAX_PARAMETERS_SEARCHED || is_local(fn, ir_param(i))) return true;
    return fn->slots.count;
}

static bool pointers_may_meet(Aliasing *aliasing, Ref a, Ref b) {
    const Function *fn = aliasing->fn;
    a = without_adds(fn, a), b = without_adds(fn, b);
    if (a == b || !a || !b) return true;
    if (is_choice(ir_op(fn, a)) || is_choice(ir_op(fn, b))) {
        if (!aliasing->count && !variable_at(fn, a) && !variable_at(fn, b) && !is_local(fn, a) && !is_local(fn, b) &&
            !may_have_private_objects(fn))
            return true;
        a = alias_object(aliasing, a), b = alias_object(aliasing, b);
    }
    return !objects_differ(aliasing, a, b);
}

bool may_alias(Aliasing *aliasing, const Location *a, const Location *b) {
    if (locations_share_base(a, b)) return !ends_before(a, b) && !ends_before(b, a);
    if (!tags_may_alias(aliasing->fn->module, a->tag, b->tag)) return false;
    return pointers_may_meet(aliasing, a->base, b->base);
}

/* The threads of a GPU share a `noalias` parameter, so where they synchronize it is no longer one thread's own. */
static bool is_shared_at(const Function *fn, Ref ref, Ref object) {
    const Inst *inst = ir_inst(fn, object);
    if (inst->op != OP_PARAM || param_of(fn, inst)->flags & PARAM_BYVAL) return false;
    return ir_traits(fn, ref) & IS_CONVERGENT || ir_own_symbol(fn)->flags & (FN_KERNEL | FN_CONVERGENT);
}

/* For a call, or an instruction that orders memory or whose extent is not known. */
static bool may_touch(Aliasing *aliasing, Ref ref, Ref pointer, bool only_writes) {
    const Function *fn = aliasing->fn;
    bool is_call = ir_op(fn, ref) == OP_CALL;
    u32 flags = is_call ? ir_call_flags(fn, ref) : 0;
    if (flags & FN_RETURNS_TWICE || ir_op(fn, ref) == OP_STACK_RESTORE) return true;
    Ref object = without_adds(fn, pointer);
    if (is_choice(ir_op(fn, object)) && may_have_private_objects(fn)) object = alias_object(aliasing, object);
    if (!(flags & FN_ARGUMENT_MEMORY) && (!alias_is_private(aliasing, object) || is_shared_at(fn, ref, object)))
        return true;
    Refs operands = ir_operands(fn, ir_inst(fn, ref));
    for (u32 i = is_call; i < operands.count; i++) {
        const TypeInfo *info = ir_info_of(fn, operands.items[i]);
        if (info->lane_kind == KIND_INT || info->lane_kind == KIND_FLOAT) continue;
        if (is_call && only_writes && argument_flags(fn, ref, i - 1) & PARAM_READ_ONLY) continue;
        if (info->kind != KIND_POINTER ? !alias_is_private(aliasing, object)
                                       : pointers_may_meet(aliasing, operands.items[i], pointer))
            return true;
    }
    return false;
}

bool is_plain_access(const Inst *inst) {
    return inst->op >= OP_LOAD && inst->op <= OP_MEMSET && (inst->op < OP_GATHER || inst->op > OP_STORE_FIELDS) &&
           !(inst->flags & FLAG_VOLATILE);
}

bool may_write(Aliasing *aliasing, Ref ref, const Location *location) {
    const Function *fn = aliasing->fn;
    if (!(ir_traits(fn, ref) & WRITES)) return false;
    const Symbol *variable = variable_at(fn, location->base);
    if (variable && variable->constant) return false;
    if (!is_plain_access(ir_inst(fn, ref))) return may_touch(aliasing, ref, location->base, true);
    Location written = location_of(fn, ref);
    return may_alias(aliasing, &written, location);
}

static bool copies_argument(const Function *fn, const Inst *inst) {
    if (inst->op != OP_CALL) return false;
    const Signature *signature = ir_signature(fn->module, inst->signature);
    for (u32 i = 0; i < signature->count; i++)
        if (signature->params[i].flags & PARAM_BYVAL) return true;
    return false;
}

bool may_read(Aliasing *aliasing, Ref ref, const Location *location) {
    const Function *fn = aliasing->fn;
    const Inst *inst = ir_inst(fn, ref);
    if (!(ir_traits(fn, ref) & READS) && !copies_argument(fn, inst)) return false;
    if (!is_plain_access(inst)) return may_touch(aliasing, ref, location->base, false);
    bool is_copy = inst->op == OP_MEMCPY || inst->op == OP_MEMMOVE;
    Location read = is_copy ? location_copied_by(fn, ref) : location_of(fn, ref);
    return may_alias(aliasing, &read, location);
}
