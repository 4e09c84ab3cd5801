/* Which values of a loop are base + k * step in iteration k, and how often the loop runs.
 *
 * The base and the step are sums of loop invariants, vscale among them. Values are analysed on demand and remembered,
 * so the cost follows the size of the loop, never that of the function.
 *
 *     Inductions *all = inductions_new(&loop, arena);
 *     const Affine *address = affine_of(all, pointer, VIEW_BITS);
 *     const Trips *trips = trips_of(all);
 */
#pragma once

#include "analysis/simple_loop.h"
#include "analysis/sum.h"

/* What a form says about a value of fewer than 64 bits. It may say anything where the value is poison. */
typedef enum View {
    VIEW_BITS,     /* its low bits are the value */
    VIEW_SIGNED,   /* it is the value, sign-extended */
    VIEW_UNSIGNED, /* it is the value, zero-extended */
} View;

static inline Op view_extension(View view) { return view == VIEW_SIGNED ? OP_SEXT : OP_ZEXT; }

typedef struct Affine {
    Sum base, step;
    AtomId pointer; /* for a pointer: the term of the base that it is derived from */
} Affine;

static inline bool affine_varies(const Affine *affine) { return affine && !sum_is(&affine->step, 0); }

/* About one exit whose test runs in every iteration. */
typedef struct Trips {
    Block exiting;
    Ref test;    /* an icmp */
    u32 operand; /* the one of the test's that varies */
    Sum count;   /* how often the test runs unless the loop is left another way; at least 1, modulo 2^64 */
    u64 most;    /* no less than the count */
    /* The loop goes on while k * stride < distance after k tests, unsigned. The distance may be unknown. */
    Sum stride, distance;
    bool is_only_way_out; /* no other exit, and no call that may not return */
    /* A view in which the tested value, and perhaps its value one step earlier, cannot wrap. */
    View view;
    Affine tested;
    bool holds_a_step_earlier;
} Trips;

/* That a 32-bit value does not wrap in this view while the loop runs. Its step is a constant. */
typedef struct Assumption {
    Affine form;
    View view;
} Assumption;

enum { MAX_ASSUMPTIONS = 4 };

typedef struct Inductions {
    SimpleLoop loop;
    Arena *arena;
    Atoms atoms;
    /* An invariant sum of two variables is an atom, since it is at hand, unless it is this value or a later one. */
    Ref first_transparent;
    Map known; /* from value and view to a place in `forms` */
    Vec(const Affine *) forms;
    enum { TRIPS_UNASKED, TRIPS_IN_PROGRESS, TRIPS_UNKNOWN, TRIPS_KNOWN } state;
    Vec(u64) premature; /* keys that failed while the trips were being counted, and may yet succeed */
    Trips trips;
    /* Set once the trips are known, by a user that will test the assumptions before it relies on any form. */
    bool may_assume;
    Vec(Assumption) assumptions;
} Inductions;

Inductions *inductions_new(const SimpleLoop *loop, Arena *arena);
/* Null unless the value is an integer of 2 to 64 bits or a pointer, and has such a form. An invariant's step is 0. */
const Affine *affine_of(Inductions *all, Ref value, View view);
/* Null if no exit can be counted. The latch is preferred. */
const Trips *trips_of(Inductions *all);
/* Its value in the iteration in which the counted exit is taken. */
Sum affine_at_exit(Inductions *all, const Affine *affine);
