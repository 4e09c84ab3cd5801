#include "jit/pool.h"

#include "base/bitset.h"
#include "jit/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SHARED_SIZE = 1 << 18, /* of the code, and of the data */
    LARGEST_SHARER = SHARED_SIZE / 4,
    GRANULES = SHARED_SIZE / POOL_ALIGNMENT,
    REGIONS_TO_TRY = 4,
    NO_ROOM = GRANULES,
};

typedef struct Granules {
    u64 used[GRANULES / 64];
    u32 next; /* where the search goes on */
} Granules;

struct Region {
    Region *previous, *next;
    u8 *code, *writable_code; /* the data follows the code */
    size_t code_size, data_size;
    u32 tenants;
    u32 generation;
    bool is_open;
    Granules code_granules, data_granules;
};

/* After a fork both processes map the same code pages. Neither copies them: each stops putting code there. A region is
 * of the current generation only if no fork has begun since before it was made. */
static atomic_uint forks_begun, forks_ended;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;
static int fork_handlers_error;

static void before_fork(void) { forks_begun++; }
static void after_fork_in_parent(void) { forks_ended++; }
static void after_fork_in_child(void) { forks_ended = forks_begun; }
static void add_fork_handlers(void) {
    fork_handlers_error = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
static bool is_current(const Region *region) { return region->generation == forks_begun; }

static u32 granules_in(size_t size) { return (u32)(align_up(size, POOL_ALIGNMENT) / POOL_ALIGNMENT); }

static u32 find_run(const Granules *granules, u32 from, u32 count) {
    u32 start = from;
    for (u32 at = from; at < GRANULES && at - start < count;) {
        u64 ahead = granules->used[at / 64] >> at % 64;
        if (ahead & 1) {
            at += trailing_zeros(~ahead);
            start = at;
        } else {
            at += MIN(trailing_zeros(ahead), 64 - at % 64);
        }
    }
    return start + count <= GRANULES ? start : NO_ROOM;
}

static u32 find_room(const Granules *granules, size_t size) {
    if (!size) return 0;
    u32 start = find_run(granules, granules->next, granules_in(size));
    return start != NO_ROOM ? start : find_run(granules, 0, granules_in(size));
}

static void occupy(Granules *granules, u32 start, size_t size) {
    for (u32 i = 0; i < granules_in(size); i++) bitset_add(granules->used, start + i);
    if (size) granules->next = start + granules_in(size);
}

static void vacate(Granules *granules, ptrdiff_t offset, size_t size) {
    for (u32 i = 0; i < granules_in(size); i++) bitset_remove(granules->used, granules_in((size_t)offset) + i);
}

static void close_region(Pool *pool, Region *region) {
    if (!region->is_open) return;
    *(region->previous ? &region->previous->next : &pool->open) = region->next;
    if (region->next) region->next->previous = region->previous;
    region->is_open = false;
}

static void open_first(Pool *pool, Region *region) {
    close_region(pool, region);
    region->previous = NULL;
    region->next = pool->open;
    if (pool->open) pool->open->previous = region;
    pool->open = region;
    region->is_open = true;
}

static void unmap_region(Pool *pool, Region *region) {
    int cause = errno;
    close_region(pool, region);
    if (pool->idle == region) pool->idle = NULL;
    if (region->code != MAP_FAILED) munmap(region->code, region->code_size + region->data_size);
    if (region->writable_code != MAP_FAILED) munmap(region->writable_code, region->code_size);
    heap_release(pool->allocator, region, sizeof *region);
    errno = cause;
}

static bool map_code_twice(Region *region) {
    int file = memfd_create("codegen", MFD_CLOEXEC);
    if (file < 0) return false;
    size_t size = region->code_size;
    if (ftruncate(file, (off_t)size) == 0 &&
        mmap(region->code, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
        region->writable_code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int cause = errno;
    close(file);
    errno = cause;
    return region->writable_code != MAP_FAILED;
}

static bool map_anonymous_code_twice(Region *region) {
    size_t size = region->code_size;
    region->writable_code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return region->writable_code != MAP_FAILED &&
           mremap(region->writable_code, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, region->code) != MAP_FAILED &&
           mprotect(region->code, size, PROT_READ | PROT_EXEC) == 0;
}

void pool_become_anonymous(Pool *pool) {
    if (pool->is_anonymous) return;
    pool->is_anonymous = true;
    if (pool->idle) unmap_region(pool, pool->idle);
    while (pool->open) close_region(pool, pool->open);
}

static Region *reserve_region(Pool *pool, size_t code_size, size_t data_size) {
    pthread_once(&fork_handlers_once, add_fork_handlers);
    Region *region = fork_handlers_error ? NULL : heap_allocate_zeroed(pool->allocator, sizeof *region);
    if (!region) {
        errno = ENOMEM;
        return NULL;
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    region->generation = forks_ended;
    region->code_size = align_up(code_size + !code_size, page);
    region->data_size = align_up(data_size, page);
    region->writable_code = MAP_FAILED;
    region->code =
        mmap(NULL, region->code_size + region->data_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region->code != MAP_FAILED) return region;
    unmap_region(pool, region);
    return NULL;
}

/* Passing the limit would raise SIGXFSZ, even for a file in memory. */
static bool is_allowed_as_file(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

static Region *map_region(Pool *pool, size_t code_size, size_t data_size) {
    Region *region = reserve_region(pool, code_size, data_size);
    if (!region) return NULL;
    bool is_anonymous = pool->is_anonymous || !is_allowed_as_file(region->code_size);
    if ((is_anonymous ? map_anonymous_code_twice : map_code_twice)(region)) return region;
    unmap_region(pool, region);
    return NULL;
}

static void move_in(Region *region, size_t code_offset, size_t data_offset, Placement *placement) {
    region->tenants++;
    placement->region = region;
    placement->code = region->code + code_offset;
    placement->writable_code = region->writable_code + code_offset;
    placement->data = region->code + region->code_size + data_offset;
}

static bool share_region(Pool *pool, Region *region, Placement *placement) {
    u32 code = find_room(&region->code_granules, placement->code_size);
    u32 data = find_room(&region->data_granules, placement->data_size);
    if (code == NO_ROOM || data == NO_ROOM) return false;
    occupy(&region->code_granules, code, placement->code_size);
    occupy(&region->data_granules, data, placement->data_size);
    move_in(region, (size_t)code * POOL_ALIGNMENT, (size_t)data * POOL_ALIGNMENT, placement);
    memset(placement->data, 0, placement->data_size);
    if (pool->idle == region) pool->idle = NULL;
    open_first(pool, region);
    return true;
}

static bool share_open_region(Pool *pool, Placement *placement) {
    if (pool->idle && !is_current(pool->idle)) unmap_region(pool, pool->idle);
    Region *region = pool->open;
    for (u32 tries = 0; region && tries < REGIONS_TO_TRY; tries++) {
        Region *next = region->next;
        if (!is_current(region))
            close_region(pool, region);
        else if (share_region(pool, region, placement))
            return true;
        region = next;
    }
    return pool->idle && is_current(pool->idle) && share_region(pool, pool->idle, placement);
}

bool pool_take(Pool *pool, size_t code_size, size_t data_size, Placement *placement) {
    *placement = (Placement){.code_size = code_size, .data_size = data_size};
    bool is_small = code_size <= LARGEST_SHARER && data_size <= LARGEST_SHARER;
    if (is_small && share_open_region(pool, placement)) return true;
    Region *region = is_small ? map_region(pool, SHARED_SIZE, SHARED_SIZE) : map_region(pool, code_size, data_size);
    if (!region) return false;
    if (is_small) return share_region(pool, region, placement);
    move_in(region, 0, 0, placement);
    return true;
}

bool pool_take_private(Pool *pool, size_t code_size, size_t data_size, Placement *placement) {
    Region *region = reserve_region(pool, code_size, data_size);
    if (!region) return false;
    region->tenants = 1;
    *placement =
        (Placement){region, region->code, region->code + region->code_size, region->code, code_size, data_size};
    return true;
}

bool pool_seal(const Placement *placement) {
    return placement->code != placement->writable_code ||
           mprotect(placement->code, placement->region->code_size, PROT_READ | PROT_EXEC) == 0;
}

void pool_give_back(Pool *pool, const Placement *placement) {
    Region *region = placement->region;
    bool is_reusable = region->is_open && is_current(region);
    if (is_reusable) {
        vacate(&region->code_granules, placement->code - region->code, placement->code_size);
        vacate(&region->data_granules, placement->data - (region->code + region->code_size), placement->data_size);
        open_first(pool, region);
    }
    if (--region->tenants) return;
    if (is_reusable && !pool->idle)
        pool->idle = region;
    else
        unmap_region(pool, region);
}

void pool_destroy(Pool *pool) {
    if (pool->idle) unmap_region(pool, pool->idle);
}
