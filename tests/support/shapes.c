#include "shapes.h"

#define HEAD "declare i64 @g(i64)\ndefine i64 @f(i64 %%v0, ptr %%p) {\nb0:\n"

/* Writes `pattern` for each i from `first` up to `end`, with $i for i, $n for i + 1 and $h for i / 2. */
static void repeat(Buffer *text, u32 first, u32 end, const char *pattern) {
    for (u32 i = first; i < end; i++)
        for (const char *at = pattern; *at; at++) {
            if (*at == '$')
                at++, buffer_printf(text, "%u", *at == 'i' ? i : *at == 'n' ? i + 1 : i / 2);
            else
                buffer_byte(text, (u8)*at);
        }
}

static void chain(Buffer *text, u32 size, const char *step) {
    buffer_printf(text, HEAD);
    repeat(text, 0, size, step);
    buffer_printf(text, "ret i64 %%v%u\n}\n", size);
}

static void long_block(Buffer *text, u32 size) {
    chain(text, size,
          "%a$i = getelementptr i64, ptr %p, i64 $h\n%l$i = load i64, ptr %a$i\n%m$i = mul i64 %v$i, %l$i\n"
          "%v$n = xor i64 %m$i, %v$h\nstore i64 %m$i, ptr %a$i\n");
}

static void deep_expression(Buffer *text, u32 size) {
    chain(text, size,
          "%c$i = icmp ult i64 %v$i, $n\n%s$i = add i64 %v$i, %v0\n%v$n = select i1 %c$i, i64 %s$i, i64 %v$h\n");
}

static void diamonds(Buffer *text, u32 size) {
    chain(text, size,
          "%c$i = icmp ult i64 %v$i, $n\nbr i1 %c$i, label %t$i, label %b$n\nt$i:\n%w$i = call i64 @g(i64 %v$h)\n"
          "br label %b$n\nb$n:\n%v$n = phi i64 [%v$i, %b$i], [%w$i, %t$i]\n");
}

static void slots(Buffer *text, u32 size) {
    buffer_printf(text, HEAD);
    repeat(text, 0, size, "%s$i = alloca i64\nstore i64 %v0, ptr %s$i\n");
    repeat(text, 0, size,
           "%v$n = load i64, ptr %s$h\n%c$i = icmp ult i64 %v$n, $n\nbr i1 %c$i, label %t$i, label %b$n\n"
           "t$i:\n%w$i = call i64 @g(i64 %v$n)\nstore i64 %w$i, ptr %s$i\nbr label %b$n\nb$n:\n");
    buffer_printf(text, "ret i64 %%v%u\n}\n", size);
}

static void many_loops(Buffer *text, u32 size) {
    chain(text, size,
          "br label %l$i\nl$i:\n%i$i = phi i64 [0, %b$i], [%v$n, %l$i]\n%a$i = getelementptr i32, ptr %p, i64 %i$i\n"
          "%x$i = load i32, ptr %a$i\n%y$i = mul i32 %x$i, $n\nstore i32 %y$i, ptr %a$i\n%v$n = add i64 %i$i, 1\n"
          "%c$i = icmp ult i64 %v$n, %v0\nbr i1 %c$i, label %l$i, label %b$n\nb$n:\n");
}

static void nested_loops(Buffer *text, u32 size) {
    buffer_printf(text, HEAD);
    repeat(text, 0, size, "br label %b$n\nb$n:\n%i$n = phi i64 [0, %b$i], [%j$n, %e$n]\n");
    buffer_printf(text, "call i64 @g(i64 %%i1)\nbr label %%e%u\ne0:\nret i64 0\n", size);
    repeat(text, 0, size,
           "e$n:\n%j$n = add i64 %i$n, 1\n%c$n = icmp ult i64 %j$n, %v0\nbr i1 %c$n, label %b$n, label %e$i\n");
    buffer_text(text, "}\n");
}

static void nested_ifs(Buffer *text, u32 size) {
    buffer_printf(text, HEAD);
    repeat(text, 0, size,
           "%v$n = call i64 @g(i64 %v$i)\n%c$i = icmp ult i64 %v$n, $n\nbr i1 %c$i, label %b$n, label %e$n\nb$n:\n");
    buffer_printf(text, "br label %%e%u\ne0:\nret i64 %%v1\n", size);
    repeat(text, 0, size, "e$n:\ncall i64 @g(i64 %v$n)\nbr label %e$i\n");
    buffer_text(text, "}\n");
}

static void huge_switch(Buffer *text, u32 size) {
    buffer_printf(text, HEAD "br label %%top\ntop:\n%%s = phi i64 [%%v0, %%b0]");
    repeat(text, 0, size, ", [%r$i, %c$i]");
    buffer_text(text, "\nswitch i64 %s, label %end [");
    repeat(text, 0, size, " i64 $i$h, label %c$i");
    buffer_text(text, "]\n");
    repeat(text, 0, size, "c$i:\n%r$i = call i64 @g(i64 $i)\nbr label %top\n");
    buffer_text(text, "end:\nret i64 %s\n}\n");
}

static void irreducible(Buffer *text, u32 size) {
    buffer_printf(text, HEAD "%%c = icmp eq i64 %%v0, 0\nbr i1 %%c, label %%n0, label %%n%u\n", size / 2);
    repeat(text, 0, size,
           "n$i:\n%w$i = call i64 @g(i64 %v0)\n%c$i = icmp eq i64 %w$i, 0\nbr i1 %c$i, label %n$h, label %n$n\n");
    buffer_printf(text, "n%u:\nret i64 %%v0\n}\n", size);
}

static void many_phis(Buffer *text, u32 size) {
    buffer_printf(text, HEAD "br label %%top\ntop:\n");
    repeat(text, 0, size, "%x$i = phi i64 [$i, %b0], [%x$n, %top]\n");
    buffer_printf(text, "%%x%u = call i64 @g(i64 %%x0)\n%%c = icmp eq i64 %%x0, %%v0\n", size);
    buffer_text(text, "br i1 %c, label %top, label %end\nend:\nret i64 %x1\n}\n");
}

static void live_across_blocks(Buffer *text, u32 size) {
    buffer_printf(text, HEAD);
    repeat(text, 0, size, "%x$i = call i64 @g(i64 $i)\n");
    repeat(text, 0, size,
           "%t$i = xor i64 %v$i, %x$i\n%v$n = call i64 @g(i64 %t$i)\n%c$i = icmp eq i64 %v$n, 0\n"
           "br i1 %c$i, label %end, label %b$n\nb$n:\n");
    buffer_printf(text, "ret i64 %%v%u\nend:\nret i64 0\n}\n", size);
}

static void call_chain(Buffer *text, u32 size) {
    buffer_text(text, "declare i64 @f0(i64)\n");
    repeat(text, 0, size,
           "define internal i64 @f$n(i64 %x) {\n%y = mul i64 %x, $n\n%z = call i64 @f$i(i64 %y)\n%r = xor i64 %z, %x\n"
           "ret i64 %r\n}\n");
    buffer_printf(text, "@last = global ptr @f%u\n", size);
}

/* Inlining all of it would double the size at each level. */
static void call_tree(Buffer *text, u32 size) {
    buffer_text(text, "declare i64 @f0(i64)\n");
    repeat(text, 0, size,
           "define i64 @f$n(i64 %x) inlinehint {\n%y = call i64 @f$i(i64 %x)\n%z = call i64 @f$i(i64 %y)\nret i64 "
           "%z\n}\n");
}

static void many_arguments(Buffer *text, u32 size) {
    buffer_text(text, "define i64 @f(i64 %x");
    repeat(text, 0, size, ", i64 %a$i");
    buffer_text(text, ") {\n%r = call i64 @f(i64 %a1");
    repeat(text, 0, size, ", i64 %a$h");
    buffer_text(text, ")\n%s = udiv i64 %r, %x\nret i64 %s\n}\n");
}

static void large_initializer(Buffer *text, u32 size) {
    repeat(text, 0, size, "@s$i = private constant { i32, ptr } { i32 $i, ptr @s$h }\n");
    buffer_printf(text, "@table = global [%u x ptr] [ptr null", size + 1);
    repeat(text, 0, size, ", ptr @s$i");
    buffer_text(text, "]\n");
}

static void many_handlers(Buffer *text, u32 size) {
    buffer_text(text, "declare i64 @g(i64)\ndeclare i32 @who(...)\ndefine i64 @f(i64 %v0) personality ptr @who {\n");
    repeat(text, 0, size,
           "%v$n = invoke i64 @g(i64 %v$i) to label %b$n unwind label %p$i\np$i:\n"
           "%e$i = landingpad { ptr, i32 } cleanup\ncall i64 @g(i64 %v$h)\nresume { ptr, i32 } %e$i\nb$n:\n");
    buffer_printf(text, "ret i64 %%v%u\n}\n", size);
}

const ExtremeShape extreme_shapes[EXTREME_SHAPE_COUNT] = {
#define X(name) {#name, name}
    X(long_block), X(deep_expression), X(diamonds),          X(slots),         X(many_loops),         X(nested_loops),
    X(nested_ifs), X(huge_switch),     X(irreducible),       X(many_phis),     X(live_across_blocks), X(call_chain),
    X(call_tree),  X(many_arguments),  X(large_initializer), X(many_handlers),
#undef X
};
