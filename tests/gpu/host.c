#include "gpu/host.h"

#include "base/buffer.h"
#include "ir/gpu.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <ucontext.h>

/* From a GPU's IR to the host's. */

struct HostProgram {
    void *library;
};

static const char *replace_all(const char *text, const char *old, const char *new) {
    Buffer out = buffer_make(test_arena());
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        buffer_append(&out, text, (size_t)(found - text));
        buffer_text(&out, new);
    }
    buffer_text(&out, text);
    return buffer_as_str(&out).data;
}

/* The first of `stops` that is inside no brackets. */
static const char *find_outside_brackets(const char *at, const char *stops) {
    for (int depth = 0; depth || !strchr(stops, *at); at++) depth += !!strchr("([{<", *at) - !!strchr(")]}>", *at);
    return at;
}

/* Adds `launch.NAME`, which takes the parameters as an array of pointers. `name` follows the `@` of a definition. */
static void add_launcher(Buffer *out, const char *name) {
    const char *at = strchr(name, '(');
    Str kernel = {name, (size_t)(at - name)};
    Buffer arguments = buffer_make(test_arena());
    buffer_printf(out, "define void @launch.%.*s(ptr %%all) {\n", STR_ARG(kernel));
    for (u32 i = 0; *at != ')' && at[1] != ')'; i++) {
        at += i ? 2 : 1;
        Str whole = {at, (size_t)(find_outside_brackets(at, "%") - at)};
        const char *end = find_outside_brackets(at, " ");
        if (strncmp(end, " addrspace", 10) == 0) end = find_outside_brackets(end + 1, " ");
        buffer_printf(out, "  %%s%u = getelementptr ptr, ptr %%all, i32 %u\n  %%p%u = load ptr, ptr %%s%u\n", i, i, i,
                      i);
        bool is_by_value = memmem(whole.data, whole.length, "byval", 5);
        if (!is_by_value) buffer_printf(out, "  %%v%u = load %.*s, ptr %%p%u\n", i, (int)(end - at), at, i);
        buffer_printf(&arguments, "%s%.*s%%%c%u", i ? ", " : "", STR_ARG(whole), is_by_value ? 'p' : 'v', i);
        at = find_outside_brackets(at, ",)");
    }
    buffer_printf(out, "  call void @%.*s(%s)\n  ret void\n}\n", STR_ARG(kernel), buffer_as_str(&arguments).data);
}

HostProgram *host_load(const char *ir) {
    static const char *const edits[][2] = {
        {"@llvm.nvvm.", "@host.nvvm."},
        {" ptx_kernel ", " "},
        {"\"target-", "\"gpu-"},
        {"target triple", ";"},
        {"target datalayout", ";"},
        {"!nvvm.annotations", "!gpu.annotations"},
        {" immarg", ""},
        {"\n;host ", "\n"},
        {" noalias ", " "},
    };
    static u32 loaded;
    for (u32 i = 0; i < COUNT_OF(edits); i++) ir = replace_all(ir, edits[i][0], edits[i][1]);
    Buffer text = buffer_make(test_arena());
    buffer_text(&text, ir);
    for (const char *at = ir; (at = strstr(at, "define ")); at++) {
        const char *name = strchr(at, '@');
        bool starts_line = at == ir || at[-1] == '\n';
        if (starts_line && strncmp(at, "define internal", 15) != 0 && strncmp(name - 5, "void ", 5) == 0)
            add_launcher(&text, name + 1);
    }
    write_temp("host.ll", str_from(replace_all(buffer_as_str(&text).data, " dso_local ", " ")));
    const char *library = temp_path(test_format("host%u.so", loaded++));
    run_ok("llc-22 -O0 -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -relocation-model=pic -filetype=obj host.ll -o host.o"
           " && gcc -shared -Wl,-Bsymbolic host.o -o '%s' -lm",
           library);
    HostProgram *program = arena_new(test_arena(), HostProgram);
    program->library = dlopen(library, RTLD_NOW);
    EXPECT(program->library, "%s", dlerror());
    return program;
}

/* Threads. */

enum { STACK_BYTES = 64 << 10 };

typedef enum State { RUNNABLE, AT_BARRIER, IN_WARP, COUNTING_LANES, FINISHED } State;

typedef struct Thread {
    ucontext_t context;
    u8 *stack;
    State state;
    u32 ids[ID_COUNT];
    u32 mask, offered; /* where it waits */
    const void *place;
    u32 seen[WARP_SIZE]; /* what each lane offered; or in item 0, what the meeting found */
} Thread;

static struct {
    ucontext_t scheduler;
    Thread threads[MAX_BLOCK_THREADS], *running;
    u32 count;
    void (*kernel)(void **parameters);
    void **parameters;
    u16 *register_variables[ID_COUNT];
} machine;

static const u32 *meet(State state, u32 mask, u32 offered) {
    Thread *self = machine.running;
    self->state = state, self->mask = mask, self->offered = offered;
    swapcontext(&self->context, &machine.scheduler);
    return self->seen;
}

static void run_thread(void) {
    machine.kernel(machine.parameters);
    machine.running->state = FINISHED;
}

static bool release_barrier(void) {
    u32 waiting = 0, votes = 0;
    for (Thread *thread = machine.threads; thread < machine.threads + machine.count; thread++) {
        if (thread->state == FINISHED) continue;
        if (thread->state != AT_BARRIER) return false;
        waiting++, votes += thread->offered;
    }
    for (Thread *thread = machine.threads; thread < machine.threads + machine.count; thread++)
        if (thread->state == AT_BARRIER) thread->state = RUNNABLE, thread->seen[0] = votes;
    return waiting;
}

static bool release_lanes(u32 index) {
    Thread *warp = machine.threads + index / WARP_SIZE * WARP_SIZE, *first = machine.threads + index;
    State state = first->state;
    u32 lanes = MIN((u32)WARP_SIZE, machine.count - index / WARP_SIZE * WARP_SIZE), here = 0, offered[WARP_SIZE] = {0};
    for (u32 lane = 0; lane < lanes; lane++) {
        if (!(first->mask >> lane & 1) || warp[lane].state == FINISHED) continue;
        bool is_here = warp[lane].state == state && warp[lane].mask == first->mask;
        if (state == IN_WARP && !is_here) return false;
        if (state == COUNTING_LANES && (!is_here || warp[lane].place != first->place)) continue;
        here |= 1U << lane;
        offered[lane] = warp[lane].offered;
    }
    if (state == COUNTING_LANES) offered[0] = here;
    for (u32 lane = 0; lane < lanes; lane++)
        if (here >> lane & 1) warp[lane].state = RUNNABLE, memcpy(warp[lane].seen, offered, sizeof offered);
    return here;
}

static void run_block(const char *kernel) {
    for (bool released = true; released;) {
        for (Thread *thread = machine.threads; thread < machine.threads + machine.count; thread++) {
            if (thread->state != RUNNABLE) continue;
            for (GpuId id = 0; id < ID_COUNT; id++)
                if (machine.register_variables[id]) *machine.register_variables[id] = (u16)thread->ids[id];
            machine.running = thread;
            swapcontext(&machine.scheduler, &thread->context);
        }
        released = release_barrier();
        for (u32 i = 0; i < machine.count; i++)
            if (machine.threads[i].state == IN_WARP || machine.threads[i].state == COUNTING_LANES)
                released |= release_lanes(i);
    }
    for (u32 i = 0; i < machine.count; i++)
        EXPECT(machine.threads[i].state == FINISHED, "thread %u of %s waits for ever on the host", i, kernel);
}

static void start_thread(const Launch *launch, u32 block, u32 index) {
    Thread *thread = &machine.threads[index];
    thread->ids[ID_LANE] = index % WARP_SIZE;
    for (u32 i = 0; i < 3; block /= launch->grid[i], index /= launch->block[i], i++) {
        thread->ids[ID_THREAD_X + i] = index % launch->block[i];
        thread->ids[ID_BLOCK_X + i] = block % launch->grid[i];
        thread->ids[ID_BLOCK_SIZE_X + i] = launch->block[i];
        thread->ids[ID_GRID_SIZE_X + i] = launch->grid[i];
    }
    if (!thread->stack) thread->stack = arena_alloc(test_arena(), STACK_BYTES);
    thread->state = RUNNABLE;
    getcontext(&thread->context);
    thread->context.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = STACK_BYTES};
    thread->context.uc_link = &machine.scheduler;
    makecontext(&thread->context, run_thread, 0);
}

void host_run(void *program, const Launch *launch) {
    void *library = ((HostProgram *)program)->library;
    machine.kernel = (void (*)(void **))dlsym(library, test_format("launch.%s", launch->kernel));
    machine.parameters = launch_parameters(launch);
    machine.count = launch_threads(launch);
    EXPECT(machine.kernel && machine.count <= MAX_BLOCK_THREADS, "cannot launch %s", launch->kernel);
    for (GpuId id = 0; id < ID_COUNT; id++)
        machine.register_variables[id] =
            dlsym(library, test_format("__ptx_sreg_%s", replace_all(gpu_id_name(id), ".", "_")));
    for (u32 block = 0; block < launch->grid[0] * launch->grid[1] * launch->grid[2]; block++) {
        for (u32 i = 0; i < machine.count; i++) start_thread(launch, block, i);
        run_block(launch->kernel);
    }
}

/* The intrinsics, which the loaded library finds in this program. */

#define INTRINSIC(type, function, name, ...)                                                                           \
    type host_##function(__VA_ARGS__) __asm__("host.nvvm." name);                                                      \
    type host_##function(__VA_ARGS__)

/* What an `extern` array in shared memory must be called. */
_Alignas(16) u8 dynamic_shared[4096];

#define ID(id, name)                                                                                                   \
    INTRINSIC(u32, id, "read.ptx.sreg." name, void) { return machine.running->ids[id]; }
#define IDS(id, name) ID(id##_X, name ".x") ID(id##_Y, name ".y") ID(id##_Z, name ".z")
IDS(ID_THREAD, "tid")
IDS(ID_BLOCK, "ctaid")
IDS(ID_BLOCK_SIZE, "ntid")
IDS(ID_GRID_SIZE, "nctaid")
ID(ID_LANE, "laneid")

static u32 own_lane(void) { return machine.running->ids[ID_LANE]; }
INTRINSIC(u32, warp_size, "read.ptx.sreg.warpsize", void) { return WARP_SIZE; }
INTRINSIC(u32, lanes_below, "read.ptx.sreg.lanemask.lt", void) { return (u32)low_mask(own_lane()); }
INTRINSIC(u32, lanes_above, "read.ptx.sreg.lanemask.gt", void) { return (u32)~low_mask(own_lane() + 1); }

/* An i1 comes with any bits above it. */
static u32 count_in_block(u32 condition) { return meet(AT_BARRIER, 0, condition & 1)[0]; }
INTRINSIC(void, barrier, "barrier.cta.sync.aligned.all", void) { count_in_block(0); }
INTRINSIC(u32, count, "barrier.cta.red.popc.aligned.all", u32 id, u32 x) { return (void)id, count_in_block(x); }
INTRINSIC(bool, all, "barrier.cta.red.and.aligned.all", u32 id, u32 x) { return (void)id, !count_in_block(~x); }
INTRINSIC(bool, any, "barrier.cta.red.or.aligned.all", u32 id, u32 x) { return (void)id, count_in_block(x); }
INTRINSIC(void, block_fence, "membar.cta", void) {}
INTRINSIC(void, device_fence, "membar.gl", void) {}
INTRINSIC(void, warp_barrier, "bar.warp.sync", u32 mask) { meet(IN_WARP, mask, 0); }

INTRINSIC(u32, active_lanes, "activemask", void) {
    machine.running->place = __builtin_return_address(0);
    return meet(COUNTING_LANES, ~0U, 0)[0];
}

INTRINSIC(u32, ballot, "vote.ballot.sync", u32 mask, u32 x) {
    const u32 *votes = meet(IN_WARP, mask, x & 1);
    u32 ballot = 0;
    for (u32 lane = 0; lane < WARP_SIZE; lane++) ballot |= votes[lane] << lane;
    return ballot;
}

INTRINSIC(bool, vote_any, "vote.any.sync", u32 mask, u32 x) { return host_ballot(mask, x); }
INTRINSIC(bool, vote_all, "vote.all.sync", u32 mask, u32 x) { return !host_ballot(mask, ~x); }
INTRINSIC(bool, vote_same, "vote.uni.sync", u32 mask, u32 x) {
    return host_vote_all(mask, x) + host_vote_all(mask, ~x);
}

/* As CUDA describes them, in segments of `width` lanes. */
static u32 shuffle(WarpShuffle mode, u32 mask, u32 value, u32 n, u32 bounds) {
    u32 width = WARP_SIZE - (bounds >> 8), lane = own_lane(), start = lane / width * width;
    n %= WARP_SIZE;
    const u32 sources[] = {start + n % width, lane - n, lane + n, lane ^ n}, *values = meet(IN_WARP, mask, value);
    bool is_inside = mode == SHUFFLE_XOR ? sources[mode] < start + width : sources[mode] - start < width;
    return is_inside ? values[sources[mode]] : value;
}

typedef union Word {
    u32 bits;
    float real;
} Word;

#define SHUFFLES(mode, name)                                                                                           \
    INTRINSIC(u32, mode, "shfl.sync." name ".i32", u32 mask, u32 x, u32 n, u32 bounds) {                               \
        return shuffle(mode, mask, x, n, bounds);                                                                      \
    }                                                                                                                  \
    INTRINSIC(float, float_##mode, "shfl.sync." name ".f32", u32 mask, float x, u32 n, u32 bounds) {                   \
        return (Word){shuffle(mode, mask, (Word){.real = x}.bits, n, bounds)}.real;                                    \
    }
SHUFFLES(SHUFFLE_INDEX, "idx")
SHUFFLES(SHUFFLE_UP, "up")
SHUFFLES(SHUFFLE_DOWN, "down")
SHUFFLES(SHUFFLE_XOR, "bfly")

INTRINSIC(float, sin, "sin.approx.f", float x) { return sinf(x); }
INTRINSIC(float, cos, "cos.approx.f", float x) { return cosf(x); }
INTRINSIC(float, exp2, "ex2.approx.f32", float x) { return exp2f(x); }
INTRINSIC(float, log2, "lg2.approx.f", float x) { return log2f(x); }
INTRINSIC(float, sqrt, "sqrt.approx.f", float x) { return sqrtf(x); }
INTRINSIC(float, rsqrt, "rsqrt.approx.f", float x) { return 1 / sqrtf(x); }
INTRINSIC(float, divide, "div.approx.f", float x, float y) { return x / y; }

#define DIRECTED(type, function, name, direction, expression, ...)                                                     \
    INTRINSIC(type, function##direction, name, __VA_ARGS__) {                                                          \
        fesetround(direction);                                                                                         \
        volatile type result = expression;                                                                             \
        fesetround(FE_TONEAREST);                                                                                      \
        return result;                                                                                                 \
    }
#define IN_DIRECTION(mode, direction)                                                                                  \
    DIRECTED(float, addf_, "add." mode ".f", direction, x + y, volatile float x, float y)                              \
    DIRECTED(double, add_, "add." mode ".d", direction, x + y, volatile double x, double y)                            \
    DIRECTED(float, mulf_, "mul." mode ".f", direction, (x) * y, volatile float x, float y)                            \
    DIRECTED(double, div_, "div." mode ".d", direction, x / y, volatile double x, double y)                            \
    DIRECTED(float, sqrtf_, "sqrt." mode ".f", direction, sqrtf(x), volatile float x)                                  \
    DIRECTED(float, fmaf_, "fma." mode ".f", direction, fmaf(x, y, z), volatile float x, float y, float z)             \
    DIRECTED(float, narrow_, "d2f." mode, direction, (float)x, volatile double x)                                      \
    DIRECTED(float, from_int_, "i2f." mode, direction, (float)x, volatile i32 x)                                       \
    DIRECTED(i32, to_int_, "f2i." mode, direction, (i32)lrintf(x), volatile float x)
IN_DIRECTION("rn", FE_TONEAREST)
IN_DIRECTION("rz", FE_TOWARDZERO)
IN_DIRECTION("rm", FE_DOWNWARD)
IN_DIRECTION("rp", FE_UPWARD)

/* C cannot return four registers, so a test's IR wraps this where it would declare a texture intrinsic. */
INTRINSIC(const u32 *, texel, "texel", u64 texture, float x, float y, float z) { return texel_at(texture, x, y, z); }
