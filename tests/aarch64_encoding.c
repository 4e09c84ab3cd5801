/* Every row of the AArch64 table, with seeded operands. */
#include "support/encoding.h"
#include "support/test.h"
#include "target/aarch64/emit.h"

enum { VARIANTS = 24 };

static u64 seed = 1;

static u32 below(u64 limit) { return (u32)(test_random(&seed) % limit); }
static i64 signed_bits(u32 bits) { return sign_extend(test_random(&seed), bits); }

static u8 one_of(u32 sizes) {
    for (;;) {
        u32 size = 1U << below(5);
        if (sizes & size) return (u8)size;
    }
}

static u8 random_variant(const A64Inst *inst, FormId form) {
    u32 size = inst->size;
    switch (a64_forms[form].sizing) {
    case BY_TYPE_AND_SF: return inst->op == A64_FMOV_IN || inst->op == A64_FMOV_OUT ? (u8)size : one_of(SIZES_SD);
    case BY_SVE_AND_SF: return one_of(SIZES_SD);
    case BY_TWO_TYPES:
    case BY_SVE_TWO_TYPES: return one_of(SIZES_HSD & ~size);
    case BY_SVE_CONVERSION: return one_of(size == 2 ? SIZES_HSD : SIZES_SD);
    case BY_SVE_ACCESS: return one_of(SIZES_BHSD & -size);
    case BY_SVE_SIGNED: return one_of(SIZES_BHSD & -(2 * size));
    default: return size == 8 || (form == FORM_ACROSS && size == 4) || below(2);
    }
}

static i64 random_bitmask(u32 size) {
    for (;;) {
        u64 value = a64_repeat(low_mask(1 + below(63)) << below(64), one_of(SIZES_BHSD)) ^ (below(2) ? UINT64_MAX : 0);
        if (a64_bitmask(value, size) >= 0) return (i64)value;
    }
}

static void set_scalar_address(A64Inst *inst, bool is_pair) {
    inst->addressing = (u8)below(STEP_FIRST + 1);
    if (is_pair) {
        if (inst->addressing < THEN_STEP) inst->addressing = BY_OFFSET;
        inst->immediate = signed_bits(7) * inst->size;
    } else if (inst->addressing == BY_OFFSET && below(2)) {
        inst->immediate = (i64)below(4096) * inst->size;
    } else {
        inst->immediate = signed_bits(9);
        inst->scale_log2 = below(2) ? (u8)log2_floor(inst->size) : 0;
    }
}

static void set_vector_address(A64Inst *inst, Detail detail) {
    bool is_indexed = below(2);
    inst->scale_log2 = (u8)log2_floor(inst->size);
    if (detail == MEMORY_LIST) {
        inst->addressing = is_indexed ? THEN_STEP : BY_OFFSET;
        if (is_indexed)
            inst->immediate = inst->op == A64_V_LD1R ? inst->size : (8 << inst->variant) * a64_list_length(inst->op);
    } else if (detail == SVE_GATHER) {
        inst->addressing = is_indexed ? BY_INDEX : BY_OFFSET;
        *(is_indexed ? &inst->index : &inst->base) += V0;
        if (below(2)) inst->scale_log2 = 0;
    } else {
        inst->addressing = is_indexed && detail == SVE_MEMORY ? BY_INDEX : BY_LENGTHS;
        inst->immediate = detail == SVE_FILL ? signed_bits(9) : signed_bits(4) * a64_list_length(inst->op);
    }
}

static void set_variant_and_immediate(A64Inst *inst, u32 variant, i64 immediate) {
    inst->variant = (u8)variant;
    inst->immediate = immediate;
}

static void set_detail(A64Inst *inst, Detail detail) {
    u32 size = inst->size, bits = 8 * size, low = below(bits);
    switch (detail) {
    case ADDEND: inst->immediate = below(4096) << (below(2) ? 12 : 0); break;
    case BITMASK:
    case SVE_BITMASK: inst->immediate = random_bitmask(size); break;
    case HALFWORD: set_variant_and_immediate(inst, low & 48, below(65536)); break;
    case SHIFTED: set_variant_and_immediate(inst, below(ROR), low); break;
    case EXTENDED: set_variant_and_immediate(inst, below(2) * SXTB + below(UXTX), below(5)); break;
    case FROM_FIELD:
    case TO_FIELD: set_variant_and_immediate(inst, 1 + below(bits - low), low); break;
    case SHIFT_LEFT:
    case SHIFT_RIGHT:
    case BIT_NUMBER:
    case LANES_LEFT:
    case SVE_LEFT: inst->immediate = low; break;
    case LANES_RIGHT:
    case SVE_RIGHT: inst->immediate = low + 1; break;
    case IF:
    case UNLESS: inst->variant = (u8)below(CC_LE + 1); break;
    case ELSE_FLAGS:
        set_variant_and_immediate(inst, below(CC_LE + 1), below(a64_rows[inst->op].form == FORM_CHAIN_IMM ? 512 : 16));
        break;
    case FLOAT8:
    case LANE_FLOAT8:
    case SVE_BYTE: inst->immediate = below(256); break;
    case MEMORY:
    case MEMORY_PAIR: set_scalar_address(inst, detail == MEMORY_PAIR); break;
    case HINT: inst->variant = (u8)below(6); break;
    case NEAR_TARGET:
    case FAR_TARGET:
    case CONDITION_TARGET: set_variant_and_immediate(inst, below(CC_LE + 1), 4 * signed_bits(19)); break;
    case BIT_TARGET: set_variant_and_immediate(inst, bits - 1 - below(32), 4 * signed_bits(14)); break;
    case LANE:
    case LANE_OUT: inst->immediate = below(16 / size); break;
    case LANE_TO_LANE: set_variant_and_immediate(inst, below(16 / size), below(16 / size)); break;
    case BYTE_OFFSET: inst->immediate = below(8U << inst->variant); break;
    case LANE_BYTE: set_variant_and_immediate(inst, 8 * below(size), below(256)); break;
    case BYTE_MASK: inst->immediate = (i64)((test_random(&seed) & a64_repeat(1, 1)) * 0xff); break;
    case SVE_SIGNED_BYTE: inst->immediate = signed_bits(8); break;
    case SVE_SMALL: inst->immediate = signed_bits(5); break;
    case SVE_MULTIPLIER: inst->immediate = 1 + below(16); break;
    case SVE_LENGTHS: inst->immediate = signed_bits(6); break;
    case MEMORY_LIST:
    case SVE_MEMORY:
    case SVE_FILL:
    case SVE_GATHER: set_vector_address(inst, detail); break;
    default: break;
    }
}

/* No two registers are the same, which some instructions forbid. */
static A64Inst random_inst(u32 op) {
    const A64Row *row = &a64_rows[op];
    A64Inst inst = {.op = (u16)op, .size = one_of(row->sizes), .base = (u8)(28 + below(3)), .index = (u8)below(31)};
    u32 first = below(28);
    for (u32 i = 0; i < COUNT_OF(inst.units); i++) inst.units[i] = (u8)((first + 5 * i) % 28);
    for (const char *at = a64_syntax(row->form); (at = strchr(at, '%')); at++)
        if (strchr("pqog", at[1])) inst.units[at[2] - '0'] %= 8;
    inst.variant = random_variant(&inst, row->form);
    set_detail(&inst, a64_forms[row->form].detail);
    return inst;
}

static Emitter *emitter(void) {
    return listing_emitter(target_for_triple(test_env(), NOWHERE, STR("aarch64")), (Cpu){0});
}

TEST(rows_encode_as_they_are_listed) {
    Emitter *e = emitter();
    for (u32 op = MOP_FIRST_OWN; op < A64_FIRST_PSEUDO; op++)
        for (u32 variant = 0; variant < VARIANTS && a64_rows[op].form != FORM_PLACE; variant++) {
            A64Inst inst = random_inst(op);
            a64_put(e, &inst);
        }
    expect_bytes_match_listing(e, "--triple=aarch64 --mattr=+sve,+lse");
}

TEST(every_bitmask_is_found) {
    u32 found = 0;
    for (u32 element = 2; element <= 64; element *= 2)
        for (u32 ones = 1; ones < element; ones++) {
            u64 value = low_mask(ones) * (UINT64_MAX / low_mask(element));
            for (u32 turn = 0; turn < element; turn++, value = value << 1 | value >> 63)
                found += a64_bitmask(value, 8) >= 0;
        }
    ck_assert_uint_eq(found, 5334);
    ck_assert_int_eq(a64_bitmask(0x0505050505050504, 8), -1);
}
