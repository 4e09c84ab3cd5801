/* Every row of the s390x table, with seeded operands. */
#include "support/encoding.h"
#include "support/test.h"
#include "target/s390x/encode.h"

enum { VARIANTS = 12 };

/* The table does not say which bank a register is in, so the assembler is given bare numbers. Any pair of general or
 * floating-point registers may start at a multiple of four. */
static u8 random_register(u64 *seed) { return s390_numbers[test_random(seed) % 4 * 4]; }

static void remove_register_prefixes(Buffer *text) {
    size_t kept = 0;
    for (size_t at = 0; at < text->size; at++) {
        if (text->bytes[at] == '%') at += 2;
        text->bytes[kept++] = text->bytes[at];
    }
    text->size = kept;
}

static u8 random_lane_size(u64 *seed, u32 op) {
    bool widens = op == S390_VML || op == S390_VMH || op == S390_VMLH || (op >= S390_VUPH && op <= S390_VMAL);
    return (u8)((op == S390_VPK ? 2 : 1) << test_random(seed) % (widens || op == S390_VPK ? 3 : 4));
}

static void choose_address(u64 *seed, S390Inst *inst, u32 traits) {
    inst->base = (u8)(R1 + test_random(seed) % 15);
    if (traits & INDEXES) inst->index = test_random(seed) % 16;
    inst->offset =
        traits & REACHES_FAR ? sign_extend(test_random(seed), LONG_REACH_BITS) : (i64)(test_random(seed) % SHORT_REACH);
}

static S390Inst random_inst(u64 *seed, u32 op) {
    const S390Form *form = s390_form(op);
    S390Inst inst = {.op = (u16)op, .immediate = (i64)test_random(seed)};
    u8 *unit = inst.units;
    if (form->traits & ADDRESSES) choose_address(seed, &inst, form->traits);
    for (const S390Field *field = form->fields; field->kind; field++) {
        switch (field->kind) {
        case FIELD_REGISTER: *unit++ = random_register(seed); break;
        case FIELD_VECTOR: *unit++ = (u8)(F0 + test_random(seed) % 32); break;
        case FIELD_BLOCKS: *unit = R9, inst.immediate &= (i64)low_mask(20); break;
        case FIELD_NEAR:
        case FIELD_FAR: inst.offset = 2 * sign_extend(test_random(seed), 16); break;
        case FIELD_CONDITION: inst.condition = (u8)(2 + test_random(seed) % 6 * 2); break;
        case FIELD_LANE_SIZE: inst.size = random_lane_size(seed, op); break;
        case FIELD_FLOAT_SIZE: inst.size = (u8)(4 << test_random(seed) % 2); break;
        default: break;
        }
    }
    if (s390_rows[op].form == LAYOUT_V_DXB_LANE) inst.immediate &= 1;
    return inst;
}

TEST(rows_encode_as_they_are_listed) {
    u64 seed = 1;
    Emitter *e = listing_emitter(target_for_triple(test_env(), NOWHERE, STR("s390x")), (Cpu){0});
    for (u32 op = MOP_FIRST_OWN; op < S390_FIRST_PSEUDO; op++)
        for (u32 variant = 0; variant < VARIANTS; variant++) {
            S390Inst inst = random_inst(&seed, op);
            s390_put(e, &inst);
        }
    remove_register_prefixes(e->text);
    expect_bytes_match_listing(e, "--triple=s390x --mcpu=z15");
}
