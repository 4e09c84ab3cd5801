/* The encoder and the listing against applegpu's vectors, and the simulator's faults. */
#include "agx/decode.h"
#include "agx/simulator.h"
#include "support/test.h"

#include <stdlib.h>

static u32 from_hex(const char *digits, u8 *bytes) {
    u32 size = 0;
    for (; *digits; digits += 2) {
        digits += *digits == ' ';
        bytes[size++] = (u8)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
    }
    return size;
}

/* The text shows that the fields mean what applegpu says, and the bytes that the encoder puts them back. */
TEST(vectors_are_reproduced) {
    bool is_covered[AGX_OP_COUNT] = {[AGX_STACK_ADJUST] = true}; /* which applegpu does not know */
    u32 count = 0;
    char *rest = test_format("%s", read_file(SOURCE_DIR "/tests/agx/vectors.tsv").data);
    for (char *text; (text = strsep(&rest, "\n"));) {
        if (!*text || *text == '#') continue;
        u8 bytes[AGX_MAX_BYTES], encoded[AGX_MAX_BYTES];
        u32 size = from_hex(strsep(&text, "\t"), bytes);
        count++;
        if (strcmp(text, "ret r1") == 0) continue; /* calls are inlined */
        AgxInst inst;
        EXPECT(agx_decode(bytes, size, &inst) == size, "cannot decode %s", text);
        Buffer printed = buffer_make(test_arena());
        agx_print(&inst, &printed);
        ck_assert_str_eq(buffer_as_str(&printed).data, text);
        EXPECT(agx_encode(&inst, encoded) == size && memcmp(encoded, bytes, size) == 0, "%s is encoded wrongly", text);
        is_covered[inst.op] = true;
    }
    ck_assert_uint_eq(count, 266);
    for (AgxOp op = AGX_NOTHING + 1; op < AGX_FIRST_PSEUDO; op++)
        EXPECT(is_covered[op], "%s has no vector", agx_formats[op].name);
}

TEST(minifloats_are_found) {
    for (u32 code = 0; code < 256; code++) {
        union {
            float real;
            u32 bits;
        } value = {agx_minifloat_value(code)};
        ck_assert_int_eq(agx_minifloat(value.bits, 2), code);
        ck_assert_int_eq(agx_minifloat(value.bits + 1, 2), -1);
    }
    ck_assert_int_eq(agx_minifloat(0x3c00, 1), 0x30);
    ck_assert_int_eq(agx_minifloat(0xcfc0, 1), 0xff);
    ck_assert_int_eq(agx_minifloat(0x5000, 1), -1);
}

#define THREAD "720d1004 "       /* get_sr r3, sr80 */
#define LOAD "0511600e00c01200 " /* device_load 0, i32, x, r2, u0_u1, r3, unsigned */
#define STORE "4511600e00c01200 "
#define INCREMENT "0e09441200000000 " /* iadd r2, r2, 1 */
#define WAIT "3800 "
#define STOP "8800"

static const struct {
    const char *code, *fault;
} programs[] = {
    {THREAD LOAD WAIT INCREMENT STORE STOP, NULL},
    {THREAD LOAD INCREMENT STORE STOP, "a missing wait"},
    {THREAD LOAD "3801 " INCREMENT STORE STOP, "a missing wait"},
    {THREAD LOAD "62090000803f " STOP, "a missing wait"}, /* overwrites r2 */
    {THREAD STORE "6800 " STOP, "a missing wait before a barrier"},
    {THREAD STORE STORE STORE STORE STORE STORE STORE STORE STORE STOP, "too many accesses"},
    {LOAD STOP, "out of bounds"},
    {"627effff " STOP, "a register beyond"},
    {"3512000500c01200 " STOP, "out of bounds"},           /* a stack that was not made */
    {THREAD "6f0946640400 " STOP, "lanes of a quad"},      /* simd_shuffle r2, r3, r3l */
    {"62000100 520600000000 " STOP, "threads are masked"}, /* mov_imm r0l, 1; pop_exec 0 */
    {"0800", "a trap"},
};

TEST_EACH(the_simulator_faults, COUNT_OF(programs)) {
    u8 code[128], uniforms[8];
    u32 numbers[40] = {[39] = 7};
    store_integer(uniforms, (uintptr_t)numbers, sizeof uniforms, false);
    Dispatch dispatch = {.code = {code, from_hex(programs[row].code, code)},
                         .uniforms = {uniforms, sizeof uniforms},
                         .buffers = &(Region){(u8 *)numbers, sizeof numbers},
                         .buffer_count = 1,
                         .register_halves = 8,
                         .grid = {1, 1, 1},
                         .block = {COUNT_OF(numbers), 1, 1}};
    const char *fault = agx_simulate(&dispatch);
    if (programs[row].fault) {
        EXPECT_CONTAINS(fault ? fault : "no fault", programs[row].fault);
    } else {
        EXPECT(!fault, "%s", fault);
        ck_assert_uint_eq(numbers[0], 1);
        ck_assert_uint_eq(numbers[39], 8);
    }
}
