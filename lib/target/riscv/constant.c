/* Builds a 64-bit integer from `lui`, additions and shifts. */
#include "target/riscv/instructions.h"

static void add_step(Recipe *recipe, u32 op, i64 immediate) {
    recipe->steps[recipe->count].op = (u16)op;
    recipe->steps[recipe->count++].immediate = (i32)immediate;
}

/* Each level takes off at least 12 bits. */
static void build(Recipe *recipe, i64 value) {
    i64 low = rv_low_part(value), high = rv_high_part(value);
    if (fits_signed(value, 32)) {
        if (high) add_step(recipe, RV_LUI, high >> IMMEDIATE_BITS & 0xfffff);
        if (low || !high) add_step(recipe, high ? RV_ADDIW : RV_ADDI, low);
        return;
    }
    u32 shift = fits_signed(high, 32) ? 0 : trailing_zeros((u64)high);
    if (shift > IMMEDIATE_BITS && !rv_fits(high >> shift) && fits_signed(high >> shift, 20)) shift -= IMMEDIATE_BITS;
    build(recipe, high >> shift);
    if (shift) add_step(recipe, RV_SLLI, shift);
    if (low) add_step(recipe, RV_ADDI, low);
}

static void try_shifted(Recipe *best, i64 before, u32 op, u32 shift) {
    Recipe other = {0};
    build(&other, before);
    add_step(&other, op, shift);
    if (other.count < best->count) *best = other;
}

Recipe rv_recipe(i64 value) {
    Recipe best = {0};
    build(&best, value);
    if (best.count <= 2) return best;
    u32 trailing = trailing_zeros((u64)value), leading = 63 - log2_floor((u64)value);
    if (trailing) try_shifted(&best, value >> trailing, RV_SLLI, trailing);
    if (!leading) return best;
    try_shifted(&best, (i64)((u64)value << leading), RV_SRLI, leading);
    try_shifted(&best, (i64)((u64)value << leading | low_mask(leading)), RV_SRLI, leading);
    return best;
}
