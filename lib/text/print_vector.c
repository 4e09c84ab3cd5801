/* Prints rearrangements and accesses of fields as LLVM's vectorizer would write them. */
#include "ir/lanes.h"
#include "text/printer.h"

static u32 lanes_of(const Printer *p, Type type) { return (u32)ir_info(p->fn, type)->count; }

static Type repeated(Printer *p, Type vector, u32 times) {
    const TypeInfo *info = ir_info(p->fn, vector);
    return type_vector(&p->module->types, info->element, info->count * times, info->scalable);
}

static void print_interleave(Printer *p, const Inst *inst) {
    const TypeInfo *info = ir_info_of(p->fn, inst->args[0]);
    for (u32 i = 0; i < info->count; i++) print(p, "$a$u = extractvalue $0, $u\n  ", i, i);
    print(p, "$r = call $T @llvm.vector.interleave$u(", (u32)info->count);
    for (u32 i = 0; i < info->count; i++) print(p, i ? ", $t $a$u" : "$t $a$u", info->fields[0].type, i);
    print(p, ")");
}

/* LLVM takes only a constant that is less than the number of lanes. */
static bool has_plain_offset(const Printer *p, const Inst *splice) {
    Ref offset = ir_resolve(p->fn, splice->args[2]);
    return ir_is_const(p->fn, offset) && ir_const_bits(p->fn, offset) < lanes_of(p, splice->type);
}

static Type stored_type(Printer *p, const Inst *splice) {
    const TypeInfo *info = ir_info(p->fn, splice->type);
    if (info->bits % 8 == 0) return splice->type;
    Types *types = &p->module->types;
    return type_with_element(types, splice->type, type_int(types, (u32)align_up(info->bits, 8)));
}

void print_splice_slot(Printer *p, const Inst *inst) {
    if (!has_plain_offset(p, inst)) print(p, "  $a = alloca $t, align 16\n", repeated(p, stored_type(p, inst), 2));
}

static void print_splice(Printer *p, const Inst *inst) {
    if (has_plain_offset(p, inst)) {
        u32 offset = (u32)ir_const_bits(p->fn, ir_resolve(p->fn, inst->args[2]));
        print(p, "$r = call $T @llvm.vector.splice.left($0, $1, i32 $u)", offset);
        return;
    }
    Type stored = stored_type(p, inst), both = repeated(p, stored, 2);
    const char *widen = stored == inst->type ? "bitcast" : "zext", *narrow = stored == inst->type ? "bitcast" : "trunc";
    print(p, "$b0 = $s $0 to $t\n  $b1 = $s $1 to $t\n  ", widen, stored, widen, stored);
    print(p, "$c0 = call $t @llvm.vector.insert($t poison, $t $b0, i64 0)\n  ", both, both, stored);
    print(p, "$c1 = call $t @llvm.vector.insert($t $c0, $t $b1, i64 $u)\n  ", both, both, stored, lanes_of(p, stored));
    print(p, "store $t $c1, ptr $a, align 16\n  $d = getelementptr [$u x i8], ptr $a, $2\n  ", both,
          ir_info(p->fn, stored)->bits / 8);
    print(p, "$d0 = load $t, ptr $d, align 1\n  $r = $s $t $d0 to $T", stored, narrow, stored);
}

void print_rearrangement(Printer *p, const Inst *inst) {
    switch (inst->op) {
    case OP_SUBVECTOR:
        print(p, "$r = call $T @llvm.vector.extract($0, i64 $u)", inst->index * lanes_of(p, inst->type));
        break;
    case OP_CONCAT:
        print(p, "$a = call $T @llvm.vector.insert($T poison, $0, i64 0)\n  ");
        print(p, "$r = call $T @llvm.vector.insert($T $a, $1, i64 $u)", lanes_of(p, inst->type) / 2);
        break;
    case OP_SPLICE: print_splice(p, inst); break;
    case OP_REVERSE: print(p, "$r = call $T @llvm.vector.reverse($0)"); break;
    case OP_INTERLEAVE: print_interleave(p, inst); break;
    default: print(p, "$r = call $T @llvm.vector.deinterleave$u($0)", lanes_of(p, inst->type));
    }
}

typedef struct Access {
    Ref pointer, mask, stride;
    const Ref *fields; /* null for a load */
    Type field;
    u32 count, alignment;
} Access;

/* Lane i of `count` is lane i / group * step + i % group * within + first of the operand, which has been printed. */
typedef struct Picks {
    u32 count, group, step, within, first;
} Picks;

static void print_picks(Printer *p, Type operand, Picks picks) {
    print(p, ", $t poison, <$u x i32> <", operand, picks.count);
    for (u32 i = 0; i < picks.count; i++)
        print(p, i ? ", i32 $u" : "i32 $u",
              i / picks.group * picks.step + i % picks.group * picks.within + picks.first);
    print(p, ">\n  ");
}

/* Puts `$c` with the field's number into the result. */
static void print_field_insertion(Printer *p, const Access *a, u32 i) {
    i + 1 == a->count ? print(p, "$r") : print(p, "$d$u", i);
    i ? print(p, " = insertvalue $T $d$u", i - 1) : print(p, " = insertvalue $T poison");
    print(p, ", $t $c$u, $u", a->field, i, i);
}

static bool is_scalable(const Printer *p, const Access *a) { return ir_info(p->fn, a->field)->scalable; }

/* As `$a`: the mask of the records, once for each field. */
static void print_element_mask(Printer *p, const Access *a) {
    Type mask = ir_type(p->fn, a->mask);
    if (!is_scalable(p, a)) {
        print(p, "$a = shufflevector $V", a->mask);
        print_picks(p, mask, (Picks){a->count * lanes_of(p, mask), a->count, 1, 0, 0});
        return;
    }
    print(p, "$a = call $t @llvm.vector.interleave$u(", repeated(p, mask, a->count), a->count);
    for (u32 i = 0; i < a->count; i++) print(p, i ? ", $V" : "$V", a->mask);
    print(p, ")\n  ");
}

/* As `$b`. */
static void print_joined_fields(Printer *p, const Access *a, Type whole) {
    u32 lanes = lanes_of(p, a->field);
    if (is_scalable(p, a)) {
        print(p, "$b = call $t @llvm.vector.interleave$u(", whole, a->count);
        for (u32 i = 0; i < a->count; i++) print(p, i ? ", $V" : "$V", a->fields[i]);
        print(p, ")\n  ");
        return;
    }
    for (u32 i = 0; i < a->count; i++) {
        print(p, "$c$u = call $t @llvm.vector.insert($t ", i, whole, whole);
        i ? print(p, "$c$u", i - 1) : print(p, "poison");
        print(p, ", $V, i64 $u)\n  ", a->fields[i], i * lanes);
    }
    print(p, "$b = shufflevector $t $c$u", whole, a->count - 1);
    print_picks(p, whole, (Picks){a->count * lanes, a->count, 1, lanes, 0});
}

/* From `$b`. */
static void print_split_fields(Printer *p, const Access *a, Type whole) {
    if (is_scalable(p, a)) {
        print(p, "$r = call $T @llvm.vector.deinterleave$u($t $b)", a->count, whole);
        return;
    }
    for (u32 i = 0; i < a->count; i++) {
        print(p, i ? "\n  $c$u = shufflevector $t $b" : "$c$u = shufflevector $t $b", i, whole);
        print_picks(p, whole, (Picks){lanes_of(p, a->field), 1, a->count, 0, i});
        print_field_insertion(p, a, i);
    }
}

static void print_one_field(Printer *p, const Access *a) {
    a->fields ? print(p, "call void @llvm.masked.store($V, ", a->fields[0])
              : print(p, "$r = call $T @llvm.masked.load(");
    print(p, "$t align $u $v, $V", ir_type(p->fn, a->pointer), a->alignment, a->pointer, a->mask);
    print(p, a->fields ? ")" : ", $T poison)");
}

static void print_records_whole(Printer *p, const Access *a) {
    Type pointer = ir_type(p->fn, a->pointer), whole = repeated(p, a->field, a->count);
    Type masks = repeated(p, ir_type(p->fn, a->mask), a->count);
    bool is_masked = !ir_is_const_bits(p->fn, ir_resolve(p->fn, a->mask), 1);
    if (is_masked) print_element_mask(p, a);
    if (a->fields) print_joined_fields(p, a, whole);
    if (is_masked) {
        print(p, a->fields ? "call void @llvm.masked.store($t $b, " : "$b = call $t @llvm.masked.load(", whole);
        print(p, "$t align $u $v, $t $a", pointer, a->alignment, a->pointer, masks);
        a->fields ? print(p, ")") : print(p, ", $t poison)", whole);
    } else {
        print(p, a->fields ? "store $t $b, $V, align $u" : "$b = load $t, $V, align $u", whole, a->pointer,
              a->alignment);
    }
    if (a->fields) return;
    print(p, "\n  ");
    print_split_fields(p, a, whole);
}

/* Leaves the address of each record in `$a`, a vector of the type returned. */
static Type print_records(Printer *p, const Access *a) {
    Types *types = &p->module->types;
    Type offsets = type_with_element(types, a->field, TYPE_I64), picks = type_with_element(types, a->field, TYPE_I32);
    print(p, "$a.one = insertelement $t poison, $V, i64 0\n  ", offsets, a->stride);
    print(p, "$a.all = shufflevector $t $a.one, $t poison, $t zeroinitializer\n  ", offsets, offsets, picks);
    print(p, "$a.lane = call $t @llvm.stepvector()\n  $a.at = mul $t $a.lane, $a.all\n  ", offsets, offsets);
    print(p, "$a = getelementptr i8, $V, $t $a.at", a->pointer, offsets);
    return type_with_element(types, a->field, ir_type(p->fn, a->pointer));
}

static void print_strided(Printer *p, const Access *a) {
    Type pointers = print_records(p, a);
    for (u32 i = 0; i < a->count; i++) {
        print(p, "\n  $b$u = getelementptr i8, $t $a, i64 $u\n  ", i, pointers, i * ir_info(p->fn, a->field)->bits / 8);
        if (a->fields) {
            print(p, "call void @llvm.masked.scatter($V, $t align $u $b$u, $V)", a->fields[i], pointers, a->alignment,
                  i, a->mask);
            continue;
        }
        a->count == 1 ? print(p, "$r") : print(p, "$c$u", i);
        print(p, " = call $t @llvm.masked.gather($t align $u $b$u, $V, $t poison)", a->field, pointers, a->alignment, i,
              a->mask, a->field);
        if (a->count == 1) break;
        print(p, "\n  ");
        print_field_insertion(p, a, i);
    }
}

/* LLVM 22 cannot interleave an odd number of fields that each fill only a part of an SVE register. */
static bool defeats_llvm(const Printer *p, const Access *a) {
    enum { SVE_BYTES = 16 };
    return !is_power_of_two(a->count) && ir_info(p->fn, a->field)->size.scaled % SVE_BYTES;
}

void print_fields_access(Printer *p, const Inst *inst) {
    const Ref *operands = ir_operands(p->fn, inst).items;
    Access access = {operands[0], operands[1], operands[2], .alignment = 1U << MIN(inst->align_log2, 31)};
    access.fields = inst->op == OP_STORE_FIELDS ? operands + 3 : NULL;
    access.field = ir_field_type(p->fn, inst);
    access.count = ir_field_count(p->fn, inst);
    if (!ir_fields_are_contiguous(p->fn, inst) || defeats_llvm(p, &access))
        print_strided(p, &access);
    else
        (access.count == 1 ? print_one_field : print_records_whole)(p, &access);
}
