#include "jit/names.h"

#include "jit/heap.h"

/* The pointer that leads to the name's newest definition, or the null one that ends its bucket. */
static Definition **find_link(Names *names, Str name, u32 hash) {
    Definition **link = names->buckets ? &names->buckets[hash & (names->bucket_count - 1)]
                                       : &names->first_buckets[hash % FIRST_BUCKETS];
    while (*link && !((*link)->hash == hash && str_equal((*link)->name, name))) link = &(*link)->next_in_bucket;
    return link;
}

Definition *names_find(Names *names, Str name, u32 hash) { return *find_link(names, name, hash); }

/* Without memory the table only gets slower. */
static void grow_if_crowded(Names *names) {
    Definition **old = names->buckets ? names->buckets : names->first_buckets;
    size_t old_count = names->buckets ? names->bucket_count : FIRST_BUCKETS, count = 4 * old_count;
    if (names->name_count <= old_count) return;
    Definition **buckets = (Definition **)heap_allocate_zeroed(names->allocator, count * sizeof(Definition *));
    if (!buckets) return;
    for (size_t i = 0; i < old_count; i++)
        while (old[i]) {
            Definition *moved = old[i], **bucket = &buckets[moved->hash & (count - 1)];
            old[i] = moved->next_in_bucket;
            moved->next_in_bucket = *bucket;
            *bucket = moved;
        }
    names_destroy(names);
    names->buckets = buckets;
    names->bucket_count = count;
}

static void add_under_entries(Definition *entry, Definition *definition) {
    while (entry->older && entry->older->is_entry) entry = entry->older;
    definition->newer = entry;
    definition->older = entry->older;
    if (entry->older) entry->older->newer = definition;
    entry->older = definition;
}

void names_add(Names *names, Definition *definition) {
    Definition **link = find_link(names, definition->name, definition->hash), *older = *link;
    if (older && older->is_entry && !definition->is_entry) {
        add_under_entries(older, definition);
        return;
    }
    definition->newer = NULL;
    definition->older = older;
    definition->next_in_bucket = older ? older->next_in_bucket : NULL;
    *link = definition;
    if (older)
        older->newer = definition;
    else
        names->name_count++;
    grow_if_crowded(names);
}

void names_remove(Names *names, Definition *definition) {
    Definition *older = definition->older;
    if (older) older->newer = definition->newer;
    if (definition->newer) {
        definition->newer->older = older;
        return;
    }
    *find_link(names, definition->name, definition->hash) = older ? older : definition->next_in_bucket;
    if (older)
        older->next_in_bucket = definition->next_in_bucket;
    else
        names->name_count--;
}

void names_destroy(Names *names) {
    heap_release(names->allocator, (void *)names->buckets, names->bucket_count * sizeof(Definition *));
}
