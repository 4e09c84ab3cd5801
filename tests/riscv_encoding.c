/* Every row of the RISC-V tables, with seeded operands that often suit a compressed form. */
#include "support/encoding.h"
#include "support/test.h"
#include "target/riscv/emit.h"

#define OPTIONS "--triple=riscv64 --mattr=+m,+a,+f,+d,+c,+v"

enum { VARIANTS = 200 };

static u64 seed = 1;

static u32 below(u64 limit) { return (u32)(test_random(&seed) % limit); }
static Emitter *emitter(void) {
    return listing_emitter(target_for_triple(test_env(), NOWHERE, STR("riscv64")), (Cpu){0});
}

static u32 random_register(bool is_float) {
    u32 unit = below(2) ? A0 + below(2) : below(4) ? below(BANK_SIZE) : SP;
    return is_float ? FS0 + unit : unit == ZERO ? RA : unit;
}

static i64 random_immediate(u32 op) {
    u32 form = rv_rows[op].form;
    if (op >= RV_SLLI && op <= RV_SRAIW) return 1 + below((op - RV_SLLI) % 2 ? 31 : 63);
    if (form == FORM_U) return sign_extend(test_random(&seed), below(2) ? 6 : 20) & 0xfffff;
    if (form == FORM_R4) return random_register(true);
    if (form == FORM_ROUNDED || form == FORM_SET_MODE) return below(RM_AWAY + 1);
    if (form == FORM_ATOMIC || form == FORM_RESERVE) return below(4);
    if (form == FORM_FENCE) return 16 * (1 + below(3)) + 1 + below(3);
    u32 zeros = below(5);
    return sign_extend(test_random(&seed) << zeros, zeros + 1 + below(IMMEDIATE_BITS - zeros));
}

static bool is_between(u32 op, u32 first, u32 last) { return op >= first && op <= last; }

static void put_random(Emitter *e, u32 op) {
    bool on_floats = is_between(op, RV_FADD_S, RV_FMV_D_X);
    bool gives_integer = is_between(op, RV_FLE_S, RV_FEQ_D) || is_between(op, RV_FCLASS_S, RV_FCLASS_D) ||
                         is_between(op, RV_TO_W_S, RV_TO_LU_D) || is_between(op, RV_FMV_X_W, RV_FMV_X_D);
    bool takes_integer = is_between(op, RV_FROM_W_S, RV_FROM_LU_D) || is_between(op, RV_FMV_W_X, RV_FMV_D_X);
    bool moves_float = is_between(op, RV_FLW, RV_FLD) || is_between(op, RV_FSW, RV_FSD);
    u32 a = random_register((on_floats && !gives_integer) || moves_float),
        b = random_register(on_floats && !takes_integer);
    u32 c = rv_rows[op].form == FORM_RESERVE ? ZERO : random_register(on_floats);
    rv_put(e, op, a, op == RV_ADDI && !below(4) ? ZERO : b, c, random_immediate(op));
}

TEST(scalar_rows_encode_as_they_are_listed) {
    Emitter *e = emitter();
    for (u32 op = MOP_FIRST_OWN; op < RV_FIRST_PSEUDO; op++)
        for (u32 i = 0; i < (op <= RV_FSD ? VARIANTS : VARIANTS / 20); i++) put_random(e, op);
    expect_bytes_match_listing(e, OPTIONS);
}

static void put_vector_row(Emitter *e, u32 op, u32 kind) {
    const VectorRow *row = rvv_row(op);
    VectorInst inst = {op, V8 + below(8), V8 + 8 + below(8), V24 + below(8), .flags = (u8)kind};
    if (op == RVV_GET_FIRST || op == RVV_COUNT || op == RVV_FIND || op == RVV_FGET_FIRST)
        inst.result = random_register(row->group == GROUP_F);
    if (kind == V_SCALAR) inst.y = random_register(row->group == GROUP_F);
    if (kind == V_IMMEDIATE) inst.immediate = (i64)below(32) - (row->traits & VU ? 0 : 16);
    if (row->syntax == SYNTAX_UNARY || row->syntax == SYNTAX_NULLARY) inst.y = ZERO;
    if (row->syntax == SYNTAX_MOVE || row->syntax == SYNTAX_NULLARY) inst.x = ZERO;
    inst.is_masked = row->syntax == SYNTAX_MERGE || (!(row->traits & ACROSS) && below(2));
    rvv_put(e, inst);
}

static void put_accesses(Emitter *e, u8 flags) {
    for (u8 size_log2 = 0; size_log2 < 4; size_log2++) {
        for (u32 fields = 1; fields <= MAX_GROUP; fields++) {
            rvv_put(e, (VectorInst){RVV_CONTIGUOUS, V8, ZERO, A0, fields, flags, size_log2, below(2)});
            rvv_put(e, (VectorInst){RVV_STRIDED, V24, T2, S1, fields, flags, size_log2, below(2)});
        }
        rvv_put(e, (VectorInst){RVV_INDEXED, V8, V24, A5, 1, flags, size_log2, below(2)});
    }
    rvv_put(e, (VectorInst){RVV_MASK_ACCESS, V0, ZERO, A0, 1, flags, 0, false});
    for (u32 count = 1; count <= MAX_GROUP; count++)
        rvv_put_transfer(e, flags, V8 + count % 3, count, (FramePlace){SP, {16, 24}});
}

TEST(vector_rows_encode_as_they_are_listed) {
    Emitter *e = emitter();
    for (u32 i = 0; i < 4; i++)
        for (u32 op = RV_FIRST_VECTOR; op < RVV_CONTIGUOUS; op++) {
            u32 traits = rvv_traits(op);
            if (traits & VV || !(traits & VX)) put_vector_row(e, op, 0);
            if (traits & VX) put_vector_row(e, op, V_SCALAR);
            if (traits & (VI | VU)) put_vector_row(e, op, V_IMMEDIATE);
        }
    put_accesses(e, 0);
    put_accesses(e, V_STORES);
    for (u32 count = 1; count <= MAX_GROUP; count++) rvv_put_copy(e, V8 + count % 2, V24, count);
    expect_bytes_match_listing(e, OPTIONS);
}

TEST(configurations_encode_as_they_are_listed) {
    static const u32 lengths[] = {0, 31, 32, WHOLE_LENGTH};
    Emitter *e = emitter();
    for (u8 size_log2 = 0; size_log2 < 4; size_log2++)
        for (Shape shape = {size_log2, 0}; shape_registers(shape) <= MAX_GROUP; shape.lanes_log2++) {
            u32 flags = below(256) & (V_KEEPS_TAIL | V_KEEPS_MASKED | V_IMMEDIATE);
            rvv_emit(e, &(MInst){.op = RVV_CONFIGURE,
                                 .size = shape_packed(shape),
                                 .variant = (u8)flags,
                                 .extra = lengths[below(4)]});
        }
    expect_bytes_match_listing(e, OPTIONS);
}

static u64 after_step(u64 value, u32 op, i64 immediate) {
    switch (op) {
    case RV_LUI: return (u64)sign_extend((u64)immediate << IMMEDIATE_BITS, 32);
    case RV_ADDIW: return (u64)sign_extend(value + (u64)immediate, 32);
    case RV_SLLI: return value << immediate;
    case RV_SRLI: return value >> immediate;
    default: return value + (u64)immediate;
    }
}

TEST(recipes_build_their_constants) {
    for (u32 i = 0; i < 100000; i++) {
        u64 wanted = ((u64)sign_extend(test_random(&seed), 1 + below(64)) << below(64)) - below(3) * (u64)below(4096),
            value = 0;
        Recipe recipe = rv_recipe((i64)wanted);
        for (u32 step = 0; step < recipe.count; step++)
            value = after_step(value, recipe.steps[step].op, recipe.steps[step].immediate);
        EXPECT(value == wanted && recipe.count <= MAX_RECIPE, "%llx is built wrongly", (unsigned long long)wanted);
    }
}
