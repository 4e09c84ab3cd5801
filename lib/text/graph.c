/* Control-flow graphs in Graphviz's language, with each block's instructions as its label. */
#include "text/printer.h"

/* In quotes, with each line flush left. The printer has escaped all but printable ASCII. */
static void add_label(Buffer *out, Str text) {
    buffer_text(out, "label=\"");
    for (size_t i = text.data[0] == '\n'; i < text.length; i++) {
        char c = text.data[i];
        if (c == '\n') {
            buffer_text(out, "\\l");
        } else if (c == '&') { /* Graphviz reads entities */
            buffer_text(out, "&amp;");
        } else {
            if (c == '"' || c == '\\') buffer_byte(out, '\\');
            buffer_byte(out, (u8)c);
        }
    }
    buffer_byte(out, '"');
}

static void add_edges(Buffer *out, const Function *fn, Block block) {
    static const char *const branch_labels[] = {"true", "false"}, *const invoke_labels[] = {"", "unwind"};
    Op end = ir_op(fn, ir_terminator(fn, block));
    for (u32 succ = 0; succ < ir_block(fn, block)->succs.count; succ++) {
        const char *label = end == OP_BRANCH ? branch_labels[succ] : end == OP_INVOKE ? invoke_labels[succ] : "";
        buffer_printf(out, "    f%u_b%u -> f%u_b%u [label=\"%s\"];\n", fn->symbol, block, fn->symbol,
                      ir_succ(fn, block, succ), label);
    }
}

static void add_function(Printer *p, Buffer *out, const Function *fn) {
    p->fn = fn;
    p->out->size = 0;
    print(p, "$@", fn->symbol);
    buffer_printf(out, "  subgraph cluster_%u {\n    ", fn->symbol);
    add_label(out, buffer_as_str(p->out));
    buffer_text(out, ";\n");
    ir_each_block (block, fn) {
        p->out->size = 0;
        print_block(p, block);
        buffer_printf(out, "    f%u_b%u [", fn->symbol, block);
        add_label(out, buffer_as_str(p->out));
        buffer_text(out, "];\n");
        add_edges(out, fn, block);
    }
    buffer_text(out, "  }\n");
}

void text_print_graph(Module *module, SymbolId function, Buffer *out) {
    Printer printer = {module, .scratch = arena_make(module->env)};
    Buffer text = buffer_make(&printer.scratch);
    printer.out = &text;
    buffer_text(out, "digraph {\n  node [shape=box, fontname=monospace];\n");
    for (SymbolId id = function ? function : 1; id < (function ? function + 1 : module->symbols.count); id++)
        if (ir_symbol(module, id)->body) add_function(&printer, out, ir_symbol(module, id)->body);
    buffer_text(out, "}\n");
    arena_clear(&printer.scratch);
}
