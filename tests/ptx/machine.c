/* The simulator's threads: their memory, their calls, and where they meet. */
#include "gpu/host.h"
#include "ir/gpu.h"
#include "ptx/code.h"

enum { STACK_BYTES = 16 << 10, FRAME_ALIGN = 128, TURN = 23, JUNK = 0xa5, MAX_STEPS = 200 * 1000 * 1000 };

typedef struct Frame {
    const Routine *routine;
    u32 next, first_register, start, end; /* the last two on the stack */
} Frame;

typedef enum State { RUNNING, WAITING, EXITED } State;

typedef struct Thread {
    State state;
    u32 ids[ID_COUNT];
    Vec(Frame) frames;
    Vec(u64) registers;
    u8 *stack;
    bool carry;
} Thread;

typedef struct Machine {
    Simulated *program;
    Thread threads[MAX_BLOCK_THREADS];
    u32 count;
    u8 shared[DYNAMIC_SHARED_BYTES + SHARED_BYTES];
} Machine;

static Frame *frame_of(const Thread *t) { return &vec_last(&t->frames); }
static const Instruction *current(const Thread *t) { return &frame_of(t)->routine->code.items[frame_of(t)->next - 1]; }
#define NEED(t, condition, what)                                                                                       \
    EXPECT(condition, "PTX line %u, thread %u: %s", current(t)->line, (t)->ids[ID_THREAD_X], what)

static u64 value_of(const Thread *t, const Item *item) {
    switch (item->kind) {
    case ITEM_REGISTER: {
        u64 value = t->registers.items[frame_of(t)->first_register + item->value];
        return item->is_negated ? ~value & 1 : value;
    }
    case ITEM_IN_FRAME: return WINDOW_START + frame_of(t)->start + item->value;
    case ITEM_LABEL: return frame_of(t)->routine->labels.items[item->value];
    case ITEM_SPECIAL:
        if (item->value < ID_COUNT) return t->ids[item->value];
        return item->value == SPECIAL_LANES_BELOW ? low_mask(t->ids[ID_LANE]) : ~low_mask(t->ids[ID_LANE] + 1);
    default: return item->value;
    }
}

static u64 source(const Thread *t, u32 index) {
    const Operand *operand = &current(t)->operands[index];
    return operand->items.count ? value_of(t, operand->items.items) + (u64)operand->offset : 0;
}

static void assign(Thread *t, const Item *item, u64 value) {
    if (item->kind == ITEM_REGISTER)
        t->registers.items[frame_of(t)->first_register + item->value] = value & low_mask(8 * item->size);
}

static void give(Thread *t, u64 value) { assign(t, current(t)->operands[0].items.items, value); }

/* Memory. */

static Window window_named(const Instruction *in) {
    if (in->has[MOD_local] || in->has[MOD_param]) return WINDOW_LOCAL;
    return in->has[MOD_shared] ? WINDOW_SHARED : in->has[MOD_const] ? WINDOW_CONST : WINDOW_GLOBAL;
}

static u8 *in_global_memory(Machine *m, const Thread *t, u64 address, u32 size, bool writes) {
    vec_each (region, &m->program->regions) {
        if (size > region->size || address - (uintptr_t)region->start > region->size - size) continue;
        region->is_written |= writes, region->is_cached |= current(t)->has[MOD_nc];
        NEED(t, !region->is_written || !region->is_cached, "ld.global.nc reads memory that the kernel writes");
        return (u8 *)(uintptr_t)address;
    }
    NEED(t, false, "out of bounds in global memory");
    return NULL;
}

static u8 *locate(Machine *m, const Thread *t, u64 address, u32 size, bool writes) {
    const Instruction *in = current(t);
    Window window = window_named(in);
    if (!window && !in->has[MOD_global]) window = address >> WINDOW_SHIFT, address &= low_mask(WINDOW_SHIFT);
    NEED(t, address % size == 0, "an unaligned access");
    if (window == WINDOW_GLOBAL) return in_global_memory(m, t, address, size, writes);
    NEED(t, window <= WINDOW_LOCAL && !(writes && window == WINDOW_CONST), "a bad address");
    NEED(t, window != WINDOW_LOCAL || in->opcode != PTX_atom, "an atomic in local memory");
    u8 *const starts[] = {NULL, m->shared, m->program->constants, t->stack};
    const u64 sizes[] = {0, DYNAMIC_SHARED_BYTES + m->program->shared_size, m->program->constant_size,
                         frame_of(t)->end};
    NEED(t,
         address >= WINDOW_START && address - WINDOW_START < sizes[window] &&
             address - WINDOW_START + size <= sizes[window],
         "out of bounds");
    return starts[window] + address - WINDOW_START;
}

static void access_memory(Machine *m, Thread *t, const Instruction *in) {
    bool stores = in->opcode == PTX_st;
    const Operand *values = &in->operands[stores], *address = &in->operands[!stores];
    u32 size = in->types[0].bits / 8, total = size * values->items.count;
    const Item *base = address->items.items;
    u32 used = stores ? total : size; /* LLVM loads three floats as four */
    NEED(t, base->kind != ITEM_IN_FRAME || (u64)address->offset + used <= base->size,
         "outside a variable of the frame");
    u8 *at = locate(m, t, source(t, !stores), total, in->opcode != PTX_ld);
    vec_each (item, &values->items) {
        u64 old = load_integer(at, size, false);
        if (stores) store_integer(at, value_of(t, item), size, false);
        if (in->opcode == PTX_atom) store_integer(at, atomic_update(in, old, source(t, 2), source(t, 3)), size, false);
        if (!stores) assign(t, item, extended(old, in->types[0]));
        at += size;
    }
}

static void convert_address(Thread *t, const Instruction *in) {
    u64 window = (u64)window_named(in) << WINDOW_SHIFT;
    give(t, in->has[MOD_to] ? source(t, 1) - window : source(t, 1) + window);
}

static void fetch_texel(Thread *t, const Instruction *in) {
    double at[3] = {0};
    for (u32 i = 0; i < 1U + in->has[MOD_2d] + 2 * in->has[MOD_3d]; i++) {
        u64 bits = value_of(t, &in->operands[2].items.items[i]);
        at[i] = in->types[1].kind == 'f' ? float_value(bits, 32) : (i32)bits;
    }
    const u32 *texel = texel_at(source(t, 1), at[0], at[1], at[2]);
    vec_each (item, &in->operands[0].items) assign(t, item, *texel++);
}

/* Packs or unpacks where a side is a list. */
static void move(Thread *t, const Instruction *in) {
    const Operand *to = &in->operands[0], *from = &in->operands[1];
    u64 value = (u64)from->offset;
    for (u32 i = 0, width = in->types[0].bits / from->items.count; i < from->items.count; i++)
        value += (value_of(t, &from->items.items[i]) & low_mask(width)) << i * width;
    for (u32 i = 0, width = in->types[0].bits / to->items.count; i < to->items.count; i++)
        assign(t, &to->items.items[i], value >> i * width);
}

/* Calls. */

static u32 grow_stack(Thread *t, u32 from, u64 size, u64 align) {
    u32 start = (u32)align_up(from, align);
    EXPECT(start + size <= STACK_BYTES, "a thread's stack overflows");
    memset(t->stack + start, JUNK, size);
    return start;
}

static Frame *push_frame(Thread *t, const Routine *routine) {
    u32 start = grow_stack(t, t->frames.count ? frame_of(t)->end : 0, routine->frame_size, FRAME_ALIGN);
    vec_push(test_arena(), &t->frames, (Frame){routine, 0, t->registers.count, start, start + routine->frame_size});
    vec_reserve(test_arena(), &t->registers, routine->registers + 1);
    memset(t->registers.items + t->registers.count, JUNK, routine->registers * sizeof(u64));
    t->registers.count += routine->registers;
    return frame_of(t);
}

static void copy_parameters(Thread *t, const Operand *to, u32 to_frame, const Operand *from, u32 from_frame) {
    EXPECT(to->items.count == from->items.count, "a call has the wrong number of parameters");
    for (u32 i = 0; i < to->items.count; i++) {
        EXPECT(to->items.items[i].size == from->items.items[i].size, "a parameter has the wrong size");
        memcpy(t->stack + to_frame + to->items.items[i].value, t->stack + from_frame + from->items.items[i].value,
               to->items.items[i].size);
    }
}

static u64 fetch(Machine *m, const Thread *t, u64 *address, u32 size) {
    *address = align_up(*address, size) + size;
    return load_integer(locate(m, t, *address - size, size, false), size, false);
}

/* Knows %d, %ld and %g. */
static void print(Machine *m, const Thread *t, u64 format, u64 arguments) {
    Buffer *out = &m->program->output;
    for (u8 byte; (byte = (u8)fetch(m, t, &format, 1));) {
        u8 kind = byte == '%' ? (u8)fetch(m, t, &format, 1) : 0;
        if (!kind) buffer_byte(out, byte);
        if (kind == 'd') buffer_printf(out, "%d", (int)fetch(m, t, &arguments, 4));
        if (kind == 'l') buffer_printf(out, "%ld", (long)fetch(m, t, &arguments, 8)), format++;
        if (kind == 'g') buffer_printf(out, "%g", float_value(fetch(m, t, &arguments, 8), 64));
    }
}

static u64 call_driver(Machine *m, const Thread *t, Str name, const u64 *arguments) {
    if (str_equal(name, STR("vprintf"))) return print(m, t, arguments[0], arguments[1]), 0;
    if (str_equal(name, STR("malloc"))) {
        u8 *memory = memset(arena_alloc(test_arena(), arguments[0] + 16), JUNK, arguments[0] + 16);
        vec_push(test_arena(), &m->program->regions,
                 (Region){memory + (-(uintptr_t)memory & 15), .size = arguments[0]});
        return (uintptr_t)vec_last(&m->program->regions).start;
    }
    NEED(t, str_equal(name, STR("free")), "a call of a function that has no body");
    vec_each (region, &m->program->regions)
        if ((uintptr_t)region->start == arguments[0]) return *region = (Region){0}, 0;
    NEED(t, !arguments[0], "a bad pointer is freed");
    return 0;
}

static void call(Machine *m, Thread *t, const Instruction *in) {
    u64 index = source(t, 1) - ((u64)WINDOW_CODE << WINDOW_SHIFT), words[2] = {0};
    NEED(t, index < m->program->routines.count, "a call of something that is no function");
    const Routine *callee = m->program->routines.items[index];
    const Operand *arguments = &in->operands[2];
    u32 caller = frame_of(t)->start;
    if (callee->code.count) {
        copy_parameters(t, &callee->params, push_frame(t, callee)->start, arguments, caller);
        return;
    }
    for (u32 i = 0; i < MIN(arguments->items.count, 2U); i++)
        words[i] = load_integer(t->stack + caller + arguments->items.items[i].value, sizeof(u64), false);
    u64 result = call_driver(m, t, callee->name, words);
    vec_each (item, &in->operands[0].items) store_integer(t->stack + caller + item->value, result, item->size, false);
}

static void leave(Thread *t) {
    Frame left = vec_pop(&t->frames);
    t->registers.count = left.first_register;
    if (t->frames.count)
        copy_parameters(t, &current(t)->operands[0], frame_of(t)->start, &left.routine->results, left.start);
    else
        t->state = EXITED;
}

static void step(Machine *m, Thread *t) {
    Frame *frame = frame_of(t);
    EXPECT(frame->next < frame->routine->code.count, "a thread runs off the end of a function");
    const Instruction *in = &frame->routine->code.items[frame->next++];
    if (!(value_of(t, &in->guard) & 1)) return;
    switch (in->opcode) {
    case PTX_mov: move(t, in); break;
    case PTX_ld:
    case PTX_st:
    case PTX_atom: access_memory(m, t, in); break;
    case PTX_cvta: convert_address(t, in); break;
    case PTX_isspacep: give(t, source(t, 1) >> WINDOW_SHIFT == window_named(in)); break;
    case PTX_tex: fetch_texel(t, in); break;
    case PTX_fence:
    case PTX_membar: break;
    case PTX_alloca: {
        u32 start = grow_stack(t, frame->end, source(t, 1), MAX(source(t, 2), 8));
        frame->end = start + (u32)source(t, 1);
        give(t, WINDOW_START + start);
        break;
    }
    case PTX_stacksave: give(t, WINDOW_START + frame->end); break;
    case PTX_stackrestore: frame->end = (u32)source(t, 0) - WINDOW_START; break;
    case PTX_bra: frame->next = (u32)source(t, 0); break;
    case PTX_brx:
        frame->next = (u32)value_of(t, &((Operand *)(uintptr_t)source(t, 1))->items.items[source(t, 0)]);
        break;
    case PTX_call: call(m, t, in); break;
    case PTX_ret: leave(t); break;
    case PTX_exit: t->state = EXITED; break;
    case PTX_trap: NEED(t, false, "a trap"); break;
    default:
        if (in->opcode >= PTX_bar)
            t->state = WAITING;
        else
            give(t, compute(in, (u64[]){source(t, 1), source(t, 2), source(t, 3), source(t, 4)}, &t->carry));
    }
}

/* Meetings. */

static bool waits_for_block(const Thread *t) {
    return t->state == WAITING && current(t)->opcode <= PTX_barrier && !current(t)->has[MOD_warp];
}

/* Threads must meet at one instruction, as `bar` demands, so a barrier that was copied is caught. */
static bool release_block(Machine *m) {
    const Instruction *in = NULL;
    u32 waiting = 0, votes = 0;
    for (Thread *t = m->threads; t < m->threads + m->count; t++) {
        if (t->state == EXITED) continue;
        if (!waits_for_block(t) || (in && in != current(t))) return false;
        in = current(t), waiting++, votes += source(t, 2) & 1;
    }
    for (Thread *t = m->threads; in && t < m->threads + m->count; t++) {
        if (t->state == EXITED) continue;
        if (in->has[MOD_red]) give(t, in->has[MOD_popc] ? votes : in->has[MOD_and] ? votes == waiting : votes > 0);
        t->state = RUNNING;
    }
    return in;
}

static u32 mask_of(const Thread *t) {
    return current(t)->opcode == PTX_activemask ? UINT32_MAX : (u32)source(t, current(t)->count - 1);
}

static void shuffle(Thread *t, const u64 *offered, u32 here) {
    const Instruction *in = current(t);
    i32 lane = (i32)t->ids[ID_LANE], b = source(t, 2) & 31, c = source(t, 3) & 31, segment = source(t, 3) >> 8 & 31;
    i32 lowest = lane & segment, bound = lowest | (c & ~segment);
    i32 from = in->has[MOD_up]     ? lane - b
               : in->has[MOD_down] ? lane + b
               : in->has[MOD_bfly] ? lane ^ b
                                   : lowest | (b & ~segment);
    bool is_inside = in->has[MOD_up] ? from >= bound : from <= bound;
    if (!is_inside) from = lane;
    give(t, here >> from & 1 ? offered[from] : JUNK);
    if (in->operands[0].items.count > 1) assign(t, &in->operands[0].items.items[1], is_inside);
}

static void answer(Thread *t, const u64 *offered, u32 here) {
    const Instruction *in = current(t);
    u32 ballot = 0;
    for (u32 lane = 0; lane < WARP_SIZE; lane++) ballot |= (u32)(offered[lane] & 1) << lane;
    bool agreed =
        (ballot == here && !in->has[MOD_any]) || (in->has[MOD_any] && ballot) || (in->has[MOD_uni] && !ballot);
    if (in->opcode == PTX_vote) give(t, in->has[MOD_ballot] ? ballot : agreed);
    if (in->opcode == PTX_shfl) shuffle(t, offered, here);
    if (in->opcode == PTX_activemask) give(t, here);
    t->state = RUNNING;
}

static bool release_warp(Machine *m, const Thread *first) {
    u32 index = (u32)(first - m->threads), start = index - index % WARP_SIZE, mask = mask_of(first), here = 0;
    const Instruction *in = current(first);
    u64 offered[WARP_SIZE] = {0};
    NEED(first, mask >> index % WARP_SIZE & 1, "a lane is not in its own mask");
    for (u32 lane = 0; lane < WARP_SIZE && start + lane < m->count; lane++) {
        const Thread *t = &m->threads[start + lane];
        if (!(mask >> lane & 1) || t->state == EXITED) continue;
        bool is_here = t->state == WAITING && current(t) == in && mask_of(t) == mask;
        if (!is_here && in->opcode != PTX_activemask) return false;
        if (is_here) here |= 1U << lane, offered[lane] = source(t, 1);
    }
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        if (here >> lane & 1) answer(&m->threads[start + lane], offered, here);
    return true;
}

static void run_block(Machine *m) {
    u64 steps = 0;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (Thread *t = m->threads + m->count; t-- > m->threads;)
            for (u32 i = 0; i < TURN && t->state == RUNNING; i++, steps++) step(m, t), goes_on = true;
        EXPECT(steps < MAX_STEPS, "the kernel does not end");
        if (goes_on || (goes_on = release_block(m))) continue;
        for (Thread *t = m->threads; t < m->threads + m->count; t++)
            if (t->state == WAITING && !waits_for_block(t)) goes_on |= release_warp(m, t);
    }
    for (Thread *t = m->threads; t < m->threads + m->count; t++) NEED(t, t->state == EXITED, "it waits for ever");
}

static void start_thread(Thread *t, const Routine *kernel, const Launch *launch, u32 block, u32 index) {
    t->state = RUNNING, t->frames.count = t->registers.count = 0;
    t->ids[ID_LANE] = index % WARP_SIZE;
    for (u32 i = 0; i < 3; block /= launch->grid[i], index /= launch->block[i], i++) {
        t->ids[ID_THREAD_X + i] = index % launch->block[i], t->ids[ID_BLOCK_SIZE_X + i] = launch->block[i];
        t->ids[ID_BLOCK_X + i] = block % launch->grid[i], t->ids[ID_GRID_SIZE_X + i] = launch->grid[i];
    }
    if (!t->stack) t->stack = arena_alloc(test_arena(), STACK_BYTES);
    push_frame(t, kernel);
    for (u32 i = 0; i < launch->count; i++) {
        const Argument *argument = &launch->arguments[i];
        const Item *param = &kernel->params.items.items[i];
        EXPECT(param->size == (argument->is_buffer ? sizeof(void *) : argument->size), "parameter %u has %u bytes", i,
               param->size);
        memcpy(t->stack + param->value, argument->is_buffer ? (const void *)&argument->data : argument->data,
               param->size);
    }
}

void simulator_run(void *program, const Launch *launch) {
    static Machine machine;
    Machine *m = &machine;
    m->program = program, m->count = launch_threads(launch);
    const Routine *kernel = NULL;
    vec_each (routine, &m->program->routines)
        if ((*routine)->is_entry && str_equal((*routine)->name, str_from(launch->kernel))) kernel = *routine;
    EXPECT(kernel && kernel->params.items.count == launch->count, "no entry %s takes %u parameters", launch->kernel,
           launch->count);
    vec_each (region, &m->program->regions) region->is_written = region->is_cached = false;
    for (const Argument *argument = launch->arguments; argument < launch->arguments + launch->count; argument++)
        if (argument->is_buffer)
            vec_push(test_arena(), &m->program->regions, (Region){argument->data, .size = argument->size});
    for (u32 block = 0; block < launch->grid[0] * launch->grid[1] * launch->grid[2]; block++) {
        memset(m->shared, JUNK, DYNAMIC_SHARED_BYTES + m->program->shared_size);
        for (u32 i = 0; i < m->count; i++) start_thread(&m->threads[i], kernel, launch, block, i);
        run_block(m);
    }
}

const char *simulator_output(Simulated *program) { return buffer_as_str(&program->output).data; }
