/* Memory in transparent huge pages. With small pages, a large compile spends a tenth of its time in page faults.
 *
 * The library asks for chunks and reuses them itself, so they are handed out in a row and never taken back. A large one
 * is often half empty, and gets a mapping of its own, so that the unused part costs nothing. */
#include "command.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 1 << 21, REGION = 16 * HUGE_PAGE, LARGE_CHUNK = 2 * HUGE_PAGE, ALIGNMENT = 64 };

static char *map(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    (void)madvise(memory, size, MADV_HUGEPAGE); /* without them it is only slower */
    return memory;
}

void *allocate_in_huge_pages(void *pages, size_t size) {
    HugePages *pool = pages;
    if (size >= LARGE_CHUNK) return map(size);
    size = (size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    if (size > (size_t)(pool->end - pool->next)) {
        char *region = map(REGION);
        if (!region) return NULL;
        *pool = (HugePages){region + (-(uintptr_t)region & (HUGE_PAGE - 1)), region + REGION};
    }
    pool->next += size;
    return pool->next - size;
}

void release_in_huge_pages(void *pages, void *memory, size_t size) {
    (void)pages;
    if (size >= LARGE_CHUNK) munmap(memory, size);
}
