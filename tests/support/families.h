/* Small functions that cover every instruction on many types, for comparing any back end with the interpreter. */
#pragma once

#include "support/lowered.h"

/* In a subject, $O is each of `names`, $T each of `types` and $U each of `others`; all three are lists separated by
 * '|'. $E is the element of $T, $N its lanes, and $B, $I and $P are i1, i64 and ptr with its lanes. $U, too, is given
 * as an element. $S is a random shuffle mask and $K a random small constant. */
typedef struct Family {
    const char *names, *types, *others;
    Subject subject; /* a type left out is the one before it, or $T */
    bool needs_library;
} Family;

extern const Family families[], scalable_families[];
extern const u32 family_count, scalable_family_count;

typedef void SubjectVisitor(Subject subject, void *data);
void each_subject(const Family *family, SubjectVisitor *visit, void *data);
