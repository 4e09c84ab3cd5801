/* PTX as the simulator holds it. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "ptx/simulator.h"

/* clang-format off */
#define PTX_OPCODES(X) \
    X(mov) X(add) X(addc) X(sub) X(subc) X(mul) X(mul24) X(mad) X(fma) X(div) X(rem) X(abs) X(neg) X(min) X(max) X(sad) \
    X(and) X(or) X(xor) X(not) X(shl) X(shr) X(shf) X(popc) X(clz) X(brev) X(bfe) X(bfi) X(prmt) X(setp) X(selp) \
    X(copysign) X(sqrt) X(rsqrt) X(rcp) X(sin) X(cos) X(ex2) X(lg2) X(cvt) \
    X(cvta) X(isspacep) X(ld) X(st) X(atom) X(fence) X(membar) X(tex) X(alloca) X(stacksave) X(stackrestore) \
    X(bra) X(brx) X(call) X(ret) X(exit) X(trap) X(bar) X(barrier) X(shfl) X(vote) X(activemask)

/* The words from `relaxed` on change nothing here. */
#define PTX_MODIFIERS(X) \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan) \
    X(rn) X(rz) X(rm) X(rp) X(rni) X(rzi) X(rmi) X(rpi) X(ftz) X(sat) X(NaN) X(lo) X(hi) X(wide) X(cc) X(l) X(r) X(wrap) \
    X(clamp) X(global) X(shared) X(const) X(local) X(param) X(to) X(v2) X(v4) X(and) X(or) X(xor) X(add) X(min) X(max) \
    X(exch) X(cas) X(warp) X(red) X(popc) X(up) X(down) X(bfly) X(idx) X(ballot) X(any) X(all) X(uni) X(1d) X(2d) X(3d) \
    X(level) X(nc) \
    X(relaxed) X(acquire) X(release) X(acq_rel) X(sc) X(volatile) X(cta) X(gpu) X(gl) X(sys) X(sync) X(aligned) \
    X(approx) X(full) X(noftz)

#define X(name) PTX_##name,
typedef enum Opcode { PTX_OPCODES(X) } Opcode;
#undef X
#define X(name) MOD_##name,
typedef enum Modifier { PTX_MODIFIERS(X) MODIFIER_COUNT } Modifier;
#undef X
/* clang-format on */

typedef struct DataType {
    char kind; /* b, u, s, f or p */
    u8 bits;
    bool is_pair; /* f16x2 */
} DataType;

typedef enum ItemKind { ITEM_NUMBER, ITEM_REGISTER, ITEM_IN_FRAME, ITEM_SPECIAL, ITEM_LABEL, ITEM_SINK } ItemKind;

/* The special registers are these after the GpuIds. */
enum { SPECIAL_LANES_BELOW = 100, SPECIAL_LANES_ABOVE };

typedef struct Item {
    ItemKind kind;
    u64 value;
    u32 size; /* in bytes, of a register or of something in the frame */
    bool is_negated;
} Item;

/* One item, or a list of them in any kind of brackets. */
typedef struct Operand {
    Vec(Item) items;
    i64 offset;
} Operand;

enum { MAX_OPERANDS = 6 };

typedef struct Instruction {
    Opcode opcode;
    bool has[MODIFIER_COUNT];
    DataType types[2];
    Item guard;
    Operand operands[MAX_OPERANDS];
    u32 count, line;
} Instruction;

/* Parameters lie in the frame, like local variables. A function with no code is one of the driver's. */
typedef struct Routine {
    Str name;
    bool is_entry;
    Vec(Instruction) code;
    U32Vec labels; /* where each stands */
    Operand params, results;
    u32 registers, frame_size;
} Routine;

typedef struct Region {
    u8 *start;
    size_t size;
    bool is_written, is_cached; /* in this launch; the second by ld.global.nc */
} Region;

/* Shared, constant and local addresses count from WINDOW_START in their own space, and have a window in the generic
 * one. Global addresses are the host's. */
enum { WINDOW_START = 4096, SHARED_BYTES = 48 << 10, CONSTANT_BYTES = 64 << 10, DYNAMIC_SHARED_BYTES = 4096 };

typedef enum Window { WINDOW_GLOBAL, WINDOW_SHARED, WINDOW_CONST, WINDOW_LOCAL, WINDOW_CODE } Window;
enum { WINDOW_SHIFT = 56 };

struct Simulated {
    Vec(Routine *) routines;
    Vec(Region) regions;
    u8 constants[CONSTANT_BYTES];
    u32 shared_size, constant_size;
    Buffer output;
};

/* arithmetic.c: the result of an instruction that only computes, from the bits of its sources. */
u64 compute(const Instruction *in, const u64 *sources, bool *carry);
u64 atomic_update(const Instruction *in, u64 old, u64 operand, u64 replacement);
double float_value(u64 bits, u32 width);

static inline u64 extended(u64 bits, DataType type) {
    return type.kind == 's' ? (u64)sign_extend(bits, type.bits) : bits & low_mask(type.bits);
}
