/* Lets AddressSanitizer see inside arenas. */
#pragma once

#include "base/base.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER 1
#endif
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(HAS_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
enum { POISON_GAP = 16 }; /* between two allocations */
static inline void memory_poison(const void *memory, size_t size) { __asan_poison_memory_region(memory, size); }
static inline void memory_unpoison(const void *memory, size_t size) { __asan_unpoison_memory_region(memory, size); }
#else
enum { POISON_GAP = 0 };
static inline void memory_poison(const void *memory, size_t size) { (void)memory, (void)size; }
static inline void memory_unpoison(const void *memory, size_t size) { (void)memory, (void)size; }
#endif
