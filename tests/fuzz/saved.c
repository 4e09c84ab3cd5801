/* The cache loader and the JIT's linker, for every CPU. The checksum is made right, so that damage gets past it. */
#include "fuzz.h"

#include "jit/jit.h"
#include "mir/backend.h"
#include "obj/saved.h"

#include <stdlib.h>

enum { MACHINE_AT = 12, LEAST_SIZE = 32, MEMORY_LIMIT = 1 << 25, NEIGHBOUR_SIZE = 64, NEIGHBOUR_BYTE = 0x5a };

typedef struct Trial {
    Env env;
    Arena arena;
    Str bytes;
    Jit *jit;
    bool has_initializers;
} Trial;

static const Machine *machine_named_in(Trial *trial) {
    const Machine *machine = NULL;
    for (u32 i = CPU_TARGET_COUNT; i-- > 0;) {
        machine = target_for_triple(&trial->env, NOWHERE, str_from(machinery(i).triple))->backend->machine;
        if (machine->elf_machine == (u8)trial->bytes.data[MACHINE_AT]) break;
    }
    return machine;
}

static CodeRoom add_neighbour(Jit *jit) {
    CodeRoom room = jit_take_room(jit, NEIGHBOUR_SIZE);
    memset(room.writable, NEIGHBOUR_BYTE, NEIGHBOUR_SIZE);
    return room;
}

static void load(void *data) {
    Trial *trial = data;
    const Machine *machine = machine_named_in(trial);
    Image *image = saved_read(&trial->arena, machine, trial->bytes, &(SavedCpus){0});
    /* Damaged code must not run. */
    vec_each (section, &image->sections) {
        if ((*section)->kind != SECTION_CONSTRUCTORS && (*section)->kind != SECTION_DESTRUCTORS) continue;
        (*section)->kind = SECTION_RELRO;
        trial->has_initializers = true;
    }
    trial->jit = jit_create(&trial->env, machine);
    CodeRoom neighbour = add_neighbour(trial->jit);
    jit_load(trial->jit, image);
    for (u32 i = 0; i < NEIGHBOUR_SIZE; i++)
        if (neighbour.writable[i] != NEIGHBOUR_BYTE) fuzz_fail("loading changed other code");
}

static void load_through_api(Str bytes) {
    cg_jit *jit = cg_jit_new();
    cg_module *errors = cg_module_new("errors");
    cg_module_set_memory_limit(errors, MEMORY_LIMIT);
    cg_jit_add_saved_code(jit, errors, bytes.data, bytes.length);
    if (cg_module_status(errors) == CG_ERROR_INTERNAL) fuzz_fail("%s", cg_module_error(errors));
    cg_module_free(errors);
    cg_jit_free(jit);
}

static bool run(Str input) {
    if (input.length < LEAST_SIZE) return false;
    u8 *bytes = memcpy(malloc(input.length), input.data, input.length);
    saved_seal(bytes, input.length);
    Trial trial = {.bytes = {(const char *)bytes, input.length}};
    env_init(&trial.env, NULL);
    trial.env.limit = MEMORY_LIMIT;
    trial.arena = arena_make(&trial.env);
    bool is_loaded = env_protect(&trial.env, load, &trial);
    if (!is_loaded && trial.env.failure.status == STATUS_INTERNAL) fuzz_fail("%s", trial.env.failure.message);
    if (trial.jit) jit_destroy(trial.jit);
    env_destroy(&trial.env);
    if (!trial.has_initializers) load_through_api(trial.bytes);
    free(bytes);
    return is_loaded;
}

const Fuzzer saved_fuzzer = {"saved", run, fuzz_mutate_bytes};
