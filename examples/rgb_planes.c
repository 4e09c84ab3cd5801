/* One kernel for every vector length: it splits RGB pixels into three planes, with `ld3` on SVE, `vlseg3` on RVV and
 * shuffles on x86-64. There is no loop for the remainder, because a mask switches off the lanes past the end.
 *
 *     cc rgb_planes.c $(pkg-config --cflags --libs codegen)
 *     ./a.out                                             runs it on this machine
 *     ./a.out aarch64-linux-gnu generic +sve              prints it for another
 */
#include <codegen/codegen.h>
#include <stdio.h>

enum { PLANES = 3, PIXELS = 1000 };

/* void split(uint8_t *red, uint8_t *green, uint8_t *blue, const uint8_t *pixels, uint64_t count) */
static void build_split(cg_module *module) {
    cg_type *i8 = cg_type_int(module, 8), *i64 = cg_type_int(module, 64), *pointer = cg_type_pointer(module, 0);
    cg_type *bytes = cg_type_scalable_vector(module, i8, 16), *pixel = cg_type_array(module, i8, PLANES);
    cg_type *params[] = {pointer, pointer, pointer, pointer, i64};
    cg_signature *signature = cg_signature_new(module, cg_type_void(module), params, 5);
    cg_builder *b = cg_function_define(cg_function_new(module, "split", signature));
    cg_value *pixels = cg_builder_param(b, 3), *count = cg_builder_param(b, 4);
    cg_block *loop = cg_block_new(b), *done = cg_block_new(b);
    cg_variable *next = cg_variable_new(b, i64);
    cg_variable_set(b, next, cg_const_int(b, i64, 0));
    cg_build_jump(b, loop);

    cg_builder_move_to(b, loop);
    cg_value *i = cg_variable_get(b, next), *active = cg_build_lane_mask(b, bytes, i, count);
    cg_value *from = cg_build_element_address(b, pixel, pixels, &i, 1, 0);
    cg_value *planes = cg_build_load_interleaved(b, bytes, PLANES, from, active); /* a tuple */
    for (uint32_t k = 0; k < PLANES; k++) {
        cg_value *plane = cg_build_extract(b, planes, k);
        cg_value *to = cg_build_element_address(b, i8, cg_builder_param(b, k), &i, 1, 0);
        cg_build_store_interleaved(b, to, &plane, 1, active);
    }
    i = cg_build_binary(b, CG_OP_ADD, i, cg_build_lane_count(b, bytes));
    cg_variable_set(b, next, i);
    cg_build_branch(b, cg_build_binary(b, CG_OP_ULT, i, count), loop, done);

    cg_builder_move_to(b, done);
    cg_build_return(b, NULL);
}

static void run(cg_module *module) {
    typedef void Split(uint8_t *, uint8_t *, uint8_t *, const uint8_t *, uint64_t);
    static uint8_t pixels[PLANES * PIXELS], planes[PLANES][PIXELS];
    for (int i = 0; i < PLANES * PIXELS; i++) pixels[i] = (uint8_t)(i * 7);
    cg_jit *jit = cg_jit_new();
    Split *split = (Split *)cg_code_find(cg_jit_add(jit, module), "split");
    if (split) {
        split(planes[0], planes[1], planes[2], pixels, PIXELS);
        int right = 0;
        for (int i = 0; i < PLANES * PIXELS; i++) right += planes[i % PLANES][i / PLANES] == pixels[i];
        printf("%d of %d bytes are in their plane\n", right, PLANES * PIXELS);
    }
    cg_jit_free(jit);
}

int main(int argc, char **argv) {
    cg_module *module = cg_module_new("rgb_planes");
    if (argc == 4) {
        cg_module_set_target(module, argv[1]);
        cg_module_set_cpu(module, argv[2], argv[3]);
    }
    build_split(module);
    if (argc == 4) {
        const char *assembly = cg_module_emit_assembly(module, NULL);
        if (assembly) printf("%s", assembly);
    } else {
        run(module);
    }
    const char *error = cg_module_error(module);
    if (error) printf("%s\n", error);
    cg_module_free(module);
    return error != NULL;
}
