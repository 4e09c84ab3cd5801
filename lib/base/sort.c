#include "base/sort.h"

enum { RUN = 12 }; /* items sorted by insertion before merging starts */

static void insertion_sort(SortItem *items, size_t count) {
    for (size_t sorted = 1; sorted < count; sorted++) {
        SortItem item = items[sorted];
        size_t at = sorted;
        for (; at && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

static void merge(SortItem *out, const SortItem *in, size_t middle, size_t count) {
    size_t left = 0, right = middle;
    while (left < middle && right < count) *out++ = in[right].key < in[left].key ? in[right++] : in[left++];
    while (left < middle) *out++ = in[left++];
    while (right < count) *out++ = in[right++];
}

void sort_items(Arena *scratch, SortItem *items, size_t count) {
    for (size_t at = 0; at < count; at += RUN) insertion_sort(items + at, MIN((size_t)RUN, count - at));
    if (count <= RUN) return;
    ArenaMark mark = arena_mark(scratch);
    SortItem *from = items, *to = arena_array(scratch, SortItem, count);
    for (size_t width = RUN; width < count; width *= 2) {
        for (size_t at = 0; at < count; at += 2 * width)
            merge(to + at, from + at, MIN(width, count - at), MIN(2 * width, count - at));
        SWAP(from, to);
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
    arena_release(scratch, mark);
}
