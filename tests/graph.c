/* Control-flow graphs, as Graphviz reads them. */
#include "support/api.h"

static const char text[] =
    "define i32 @\"a\\22]; x -> y; &lt;\\0A\\5C\"(i1 %c) {\n br i1 %c, label %a, label %b\n"
    "a:\n br label %b\nb:\n %r = call i32 @\"a\\22]; x -> y; &lt;\\0A\\5C\"(i1 0)\n ret i32 %r\n}\n"
    "define void @plain() {\n ret void\n}\ndeclare void @elsewhere()\n";

static const char *nodes_and_edges(cg_module *module, const char *function) {
    const char *graph = cg_module_print_graph(module, function, NULL);
    EXPECT_NO_ERROR(module);
    return run_ok("gc -ne '%s' | awk '{print $1, $2}'", write_temp("graph.dot", str_from(graph)));
}

TEST(has_a_node_per_block_whatever_the_names) {
    ck_assert_str_eq(nodes_and_edges(parsed(text), NULL), "4 3\n");
    EXPECT_CONTAINS(run_ok("dot -Tsvg graph.dot"), "&amp;lt;\\0A\\5C&quot;(i1 false)");
}

TEST(shows_one_function) { ck_assert_str_eq(nodes_and_edges(parsed(text), "plain"), "1 0\n"); }

TEST(refuses_a_declaration) {
    cg_module *module = parsed(text);
    ck_assert_ptr_null(cg_module_print_graph(module, "elsewhere", NULL));
    EXPECT_CONTAINS(cg_module_error(module), "defines no function 'elsewhere'");
}

TEST(the_command_prints_it) {
    EXPECT_CONTAINS(run_ok("'%s/tools/codegen' --emit-graph '%s'", BUILD_DIR, write_temp("in.ll", STR(text))),
                    "ret void");
}
