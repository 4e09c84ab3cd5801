/* What libFuzzer calls. The environment variable FUZZER names the target. */
#include "fuzz.h"

#include <stdlib.h>

typedef struct Request {
    u8 *data;
    size_t size, room;
    u64 random;
    Arena arena;
} Request;

static const Fuzzer *chosen(void) {
    const Fuzzer *all[] = {&text_fuzzer, &builder_fuzzer, &saved_fuzzer};
    const char *name = getenv("FUZZER");
    for (u32 i = 0; name && i < COUNT_OF(all); i++)
        if (!strcmp(name, all[i]->name)) return all[i];
    fuzz_fail("set FUZZER to text, builder or saved");
}

static void mutate_in_place(void *data) {
    Request *request = data;
    Str changed =
        chosen()->mutate(&request->arena, (Str){(const char *)request->data, request->size}, &request->random);
    request->size = MIN(changed.length, request->room);
    memcpy(request->data, changed.data, request->size);
}

/* NOLINTBEGIN(readability-identifier-naming) */
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned seed);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned seed) {
    if (seed % 8 == 0) return LLVMFuzzerMutate(data, size, room);
    Env env;
    env_init(&env, NULL);
    Request request = {data, size, room, seed, arena_make(&env)};
    env_protect(&env, mutate_in_place, &request);
    env_destroy(&env);
    return request.size;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size) {
    chosen()->run((Str){(const char *)data, size});
    return 0;
}
/* NOLINTEND(readability-identifier-naming) */
