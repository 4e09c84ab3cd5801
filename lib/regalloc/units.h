/* Sets of units. A value never straddles two words of a set, so its units are one mask. */
#pragma once

#include "mir/registers.h"

enum { UNIT_WORDS = MAX_UNITS / 64 };

/* A register class as one function may use it. */
typedef struct Class {
    UnitSet starts; /* those to choose from */
    UnitSet legal;  /* more than that only when the allocator is being stressed */
    u64 ones;       /* `width` of them */
    u8 width, bank;
    u8 first_word, end_word;
    bool fills_unit;
} Class;

static inline u64 class_mask(const Class *class, Unit unit) { return class->ones << unit % 64; }
static inline Unit lowest_unit(u32 word, u64 mask) { return (Unit)(word * 64 + (u32)__builtin_ctzll(mask)); }

static inline bool units_has(const UnitSet *set, Unit unit) { return set->words[unit / 64] >> unit % 64 & 1; }
static inline bool units_meet(const UnitSet *set, const Class *class, Unit unit) {
    return set->words[unit / 64] & class_mask(class, unit);
}
static inline void units_add(UnitSet *set, const Class *class, Unit unit) {
    set->words[unit / 64] |= class_mask(class, unit);
}
static inline void units_remove(UnitSet *set, const Class *class, Unit unit) {
    set->words[unit / 64] &= ~class_mask(class, unit);
}

static inline UnitSet units_union(UnitSet a, const UnitSet *b) {
    for (u32 word = 0; word < UNIT_WORDS; word++) a.words[word] |= b->words[word];
    return a;
}

/* The starts from which a value of the class would meet one of `units`. */
static inline u64 starts_meeting(const Class *class, u64 units) {
    for (u32 i = 1; i < class->width; i++) units |= units >> 1;
    return units;
}

static inline u64 bank_mask(const Bank *bank, u32 word) {
    u32 base = word * 64, end = (u32)bank->first + bank->count;
    return end <= base ? 0 : low_mask(end - base) & ~low_mask(bank->first > base ? bank->first - base : 0);
}
