#include "support/families.h"

#include "base/buffer.h"

#include <stdlib.h>

#define INTS "i1|i7|i8|i16|i24|i32|i48|i64|i65|i128|i200"
#define INT_VECTORS "<2 x i8>|<16 x i8>|<5 x i16>|<1 x i32>|<12 x i32>|<4 x i64>|<6 x i1>|<2 x i24>"
#define ALL_INTS INTS "|" INT_VECTORS
#define FLOAT_VECTORS "<4 x half>|<2 x float>|<9 x float>|<3 x double>"
#define FLOATS "half|float|double|" FLOAT_VECTORS
#define LONG_FLOATS "x86_fp80|fp128|<2 x fp128>"
#define VECTORS INT_VECTORS "|" FLOAT_VECTORS "|<2 x i128>|<40 x i8>"
#define DATA_VECTORS "<3 x i8>|<16 x i8>|<4 x i32>|<7 x float>|<8 x i64>"
#define LANES(element) "<2 x " element ">|<7 x " element ">|<16 x " element ">"
#define ICMPS "eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle"
#define FCMPS "false|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une|true"
#define ROUNDINGS "floor|ceil|trunc|rint|nearbyint|round|roundeven"
#define TO_INTEGERS "i1|i8|i16|i32|i40|i64|i128|i200"
#define CALL1 "%r = call $T @llvm.$O($T %a)"
#define CALL2 "%r = call $T @llvm.$O($T %a, $T %b)"
#define CALL3 "%r = call $T @llvm.$O($T %a, $T %b, $T %c)"
#define BINARY "%r = $O $T %a, %b"
#define CAST {"$U", "$T", .body = "%r = $O $T %a to $U"}
#define CAST_BACK {"$T", "$U", .body = "%r = $O $U %a to $T"}
#define SATURATED {"$U", "$T", .body = "%r = call $U @llvm.$O($T %a)"}
#define CLASS {"$B", "$T", .body = "%r = call $B @llvm.is.fpclass($T %a, i32 $O)"}
#define WIDENING(cast)                                                                                                 \
    "%x = " cast " $T %a to $U\n%y = " cast " $T %b to $U\n%p = mul $U %x, %y\n%s = $O $U %c, %p\n%t = $O $U %x, %y\n" \
    "%u = $O $U %s, %y\n%r = xor $U %t, %u"
#define FUSIBLE                                                                                                        \
    "%p = mul $T %a, %b\n%s = sub $T %c, %p\n%h = $O $T %a, splat ($E 3)\n%t = add $T %s, %h\n%n = xor $T %b, splat "  \
    "($E -1)\n"                                                                                                        \
    "%u = and $T %n, %t\n%v = $O $T %u, splat ($E 5)\n%r = trunc $T %v to $U"
#define CLASSES "1|2|3|96|144|264|504|516|1019|7|341|682"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
/* clang-format off */
const Family families[] = {
    {"add|sub|mul|and|or|xor|shl|lshr|ashr", ALL_INTS "|i640", .subject.body = BINARY},
    {"udiv|sdiv|urem|srem", INTS "|<3 x i8>|<5 x i32>", .subject.body = "%d = or $T %b, %c\n%r = $O $T %a, %d"},
    {"shl|lshr|ashr|mul|add", ALL_INTS, .subject.body = "%r = $O $T %a, $K"},
    {"umin|umax|smin|smax|uadd.sat|sadd.sat|usub.sat|ssub.sat", ALL_INTS, .subject.body = CALL2},
    {"uadd|sadd|usub|ssub|umul|smul", ALL_INTS, .subject = {"{$T, $B}", "$T",
        .body = "%r = call {$T, $B} @llvm.$O.with.overflow($T %a, $T %b)"}},
    {"zext|sext", "i64", .subject = {"i128", "$T", .body = "%x = $O i64 %a to i128\n%y = $O i64 %b to i128\n%r = mul i128 %x, %y"}},
    {"fshl|fshr", ALL_INTS, .subject.body = CALL3},
    {"fshl|fshr", ALL_INTS, .subject.body = "%x = call $T @llvm.$O($T %a, $T %b, $T $K)\n%r = call $T @llvm.$O($T %x, $T %x, $T %c)"},
    {"ctpop|bitreverse", ALL_INTS, .subject.body = CALL1},
    {"bswap", "i16|i32|i48|i64|i80|i128|<3 x i16>|<8 x i32>", .subject.body = CALL1},
    {"abs|ctlz|cttz", ALL_INTS, .subject.body = "%r = call $T @llvm.$O($T %a, i1 false)"},
    {ICMPS, ALL_INTS "|ptr|<3 x ptr>", .subject = {"$B", "$T", .body = "%r = icmp $O $T %a, %b"}},
    {ICMPS, "i128", .subject = {"i1", "$T", .body = "%x = icmp $O $T %a, 0\n%y = icmp $O $T %b, -1\n%r = xor i1 %x, %y"}},
    {"zext|sext", "i1|i5|i8|i16|" LANES("i1") "|" LANES("i8") "|" LANES("i16"), "i24|i32|i64|i100|i192", CAST},
    {"trunc", "i1|i5|i8|i16|" LANES("i1") "|" LANES("i8") "|" LANES("i16"), "i24|i32|i64|i100|i192", CAST_BACK},
    {"zext|sext", "i32|i40|i64|i70|i128|<5 x i32>", "i129|i256", CAST},
    {"trunc", "i32|i40|i64|i70|i128|<5 x i32>", "i129|i256", CAST_BACK},

    {"fadd|fsub|fmul|fdiv|frem", FLOATS, .subject.body = BINARY},
    {"fadd|fsub|fmul|fdiv", LONG_FLOATS, .subject.body = BINARY, .needs_library = true},
    {"minnum|maxnum|minimum|maximum|copysign", FLOATS, .subject.body = CALL2},
    {"minnum|maxnum|minimum|maximum|copysign", LONG_FLOATS, .subject.body = CALL2, .needs_library = true},
    {"fma", FLOATS, .subject.body = CALL3},
    {"fneg", FLOATS "|" LONG_FLOATS, .subject.body = "%r = fneg $T %a"},
    {"fabs|sqrt|" ROUNDINGS, FLOATS, .subject.body = CALL1},
    {"fabs|sqrt|" ROUNDINGS, LONG_FLOATS, .subject.body = CALL1, .needs_library = true},
    {CLASSES, FLOATS "|" LONG_FLOATS, .subject = CLASS},
    {FCMPS, FLOATS, .subject = {"$B", "$T", .body = "%r = fcmp $O $T %a, %b"}},
    {FCMPS, LONG_FLOATS, .subject = {"$B", "$T", .body = "%r = fcmp $O $T %a, %b"}, .needs_library = true},
    {"fptoui|fptosi", FLOATS, TO_INTEGERS, CAST},
    {"uitofp|sitofp", FLOATS, TO_INTEGERS, CAST_BACK},
    {"fptoui.sat|fptosi.sat", FLOATS, TO_INTEGERS, SATURATED},
    {"fptoui|fptosi", LONG_FLOATS, TO_INTEGERS, CAST, true},
    {"uitofp|sitofp", LONG_FLOATS, TO_INTEGERS, CAST_BACK, true},
    {"fptoui.sat|fptosi.sat", LONG_FLOATS, TO_INTEGERS, SATURATED, true},
    {"fpext", "half|" LANES("half"), "float|double", CAST},
    {"fptrunc", "half|" LANES("half"), "float|double", CAST_BACK},
    {"fpext", "float|" LANES("float"), "double", CAST},
    {"fptrunc", "float|" LANES("float"), "double", CAST_BACK},
    {"fpext", "half|float|double", "x86_fp80|fp128", CAST, true},
    {"fptrunc", "half|float|double", "x86_fp80|fp128", CAST_BACK, true},

    {"", ALL_INTS "|" FLOATS "|" LONG_FLOATS "|{i8, i128, [2 x float], {}}|{<2 x float>, <2 x float>}|[5 x i64]|{<4 x i1>, ptr}",
        .subject = {"$T", "$T", "$T", "i8", "entry: %t = icmp ult i8 %c, 3\n%s = select i1 %t, $T %a, $T %b\nbr label %loop\n"
        "loop: %r = phi $T [%s, %entry], [%y, %loop]\n%y = phi $T [%a, %entry], [%f, %loop]\n"
        "%i = phi i8 [%c, %entry], [%j, %loop]\n%f = freeze $T %r\n%j = lshr i8 %i, 2\n%again = icmp ne i8 %i, 0\n"
        "br i1 %again, label %loop, label %end\nend:"}},
    {"", "{i24, [2 x {i128, double}]}", .subject = {"$T", "$T", "i128", "i24",
        "%x = extractvalue $T %a, 1, 1\n%y = insertvalue {i128, double} %x, i128 %b, 0\n"
        "%z = insertvalue $T zeroinitializer, {i128, double} %y, 1, 0\n%r = insertvalue $T %z, i24 %c, 0"}},
    {"i128|fp128|<16 x i8>|<2 x double>|<128 x i1>|<1 x i128>", "<4 x i32>|<8 x half>|<128 x i1>|<32 x i4>|i128",
        .subject = {"$O", "$T", .body = "%r = bitcast $T %a to $O"}},
    {"i64|double|<8 x i8>|<2 x float>|<64 x i1>", "i64|double|<4 x i16>|<1 x i64>", .subject = {"$O", "$T", .body = "%r = bitcast $T %a to $O"}},
    {"i24|<24 x i1>|<3 x i8>|<2 x i12>", "i24|<24 x i1>|<3 x i8>", .subject = {"$O", "$T", .body = "%r = bitcast $T %a to $O"}},
    {"i320|<5 x double>|<20 x i16>", "i320|<10 x i32>", .subject = {"$O", "$T", .body = "%r = bitcast $T %a to $O"}},

    {"xchg|add|sub|and|nand|or|xor|max|min|umax|umin", "i8|i16|i32|i64", .subject.body =
        "%p = getelementptr $T, ptr %m, i64 3\n%r = atomicrmw $O ptr %p, $T %a seq_cst"},
    {"xchg|fadd|fmin", "half|float|double", .subject.body =
        "store $T %b, ptr %m\n%o = atomicrmw $O ptr %m, $T %a seq_cst\n%r = load atomic $T, ptr %m acquire, align 8\n"
        "store $T zeroinitializer, ptr %m"},
    {"1|2", "i8|i16|i32", .subject = {"{$T, i1}", "$T", .body =
        "%p = getelementptr $T, ptr %m, i64 $O\nstore $T %a, ptr %p\n%r = cmpxchg ptr %p, $T %b, $T %c acq_rel monotonic"}},
    {"0|1|3|7|8|13|16|24|31|64|100|%c", "i8", .subject = {"i8", "i8", "i8", "i5",
        "%p = getelementptr i8, ptr %m, i64 5\n%q = getelementptr i8, ptr %m, i64 128\n"
        "%size = zext i5 %c to i64\n%r = add i8 %a, 0\n"
        "call void @llvm.memcpy(ptr align 16 %q, ptr align 16 %m, i64 $Z, i1 false)\n"
        "call void @llvm.memmove(ptr %p, ptr %m, i64 $Z, i1 false)\ncall void @llvm.memmove(ptr %m, ptr %p, i64 $Z, i1 false)\n"
        "%s = getelementptr i8, ptr %q, i64 3\ncall void @llvm.memset(ptr %s, i8 %a, i64 $Z, i1 false)"}},

    {"%b|0|$L", VECTORS, .subject = {"$E", "$T", "i8", "i8", "%r = extractelement $T %a, i8 $O"}},
    {"%c|0|$L", VECTORS, .subject = {"$T", "$T", "$E", "i8", "%r = insertelement $T %a, $E %b, i8 $O"}},
    {"1|3|8|16", VECTORS "|<2 x ptr>", .subject = {"<$R x $E>", "$T", .body = "%r = shufflevector $T %a, $T %b, $S"}},
    {"", VECTORS, .subject = {"$T", "$E", .body =
        "%x = insertelement $T poison, $E %a, i64 0\n%r = shufflevector $T %x, $T poison, <$N x i32> zeroinitializer"}},
    {"add|mul|and|or|xor|umin|umax|smin|smax", INT_VECTORS "|<2 x i1>", .subject = {"$E", "$T",
        .body = "%r = call $E @llvm.vector.reduce.$O($T %a)"}},
    {"fminimum|fmaximum", FLOAT_VECTORS, .subject = {"$E", "$T", .body = "%r = call $E @llvm.vector.reduce.$O($T %a)"}},
    {"fadd|fmul", FLOAT_VECTORS, .subject = {"$E", "$T", "$E", .body = "%r = call $E @llvm.vector.reduce.$O($E %b, $T %a)"}},
    {"", DATA_VECTORS, .subject = {"$T", "$T", "$B", .body =
        "%r = call $T @llvm.masked.load(ptr align 1 %m, $B %b, $T %a)\ncall void @llvm.masked.store($T %a, ptr align 1 %m, $B %c)"}},
    {"", DATA_VECTORS, .subject = {"$T", "$T", "$B", "<$N x i4>",
        "%i = zext <$N x i4> %c to $I\n%p = getelementptr $E, ptr %m, $I %i\n"
        "%r = call $T @llvm.masked.gather($P align 1 %p, $B %b, $T %a)\ncall void @llvm.masked.scatter($T %a, $P align 1 %p, $B %b)"}},
    {"", "<2 x i8>|<5 x i32>|<32 x i16>", .subject = {"$T", "i32", .body =
        "%k = call $B @llvm.get.active.lane.mask(i32 %a, i32 %b)\n%s = call $T @llvm.stepvector()\n"
        "%r = select $B %k, $T %s, $T splat ($E -1)"}},

    {"sgt|ne|ule", LANES("i8") "|" LANES("i32") "|" LANES("i64"), "i8|i16|float|i64|ptr|i1", {"$U", "$T", "$U", "$U",
        "%k = icmp $O $T %a, splat ($E 2)\n%r = select $B %k, $U %b, $U %c"}},
    {"and|or|xor", LANES("i8") "|" LANES("i64"), "i16|i64", {"$U", "$T", "$U", "$U",
        "%p = icmp ne $T %a, zeroinitializer\n%q = icmp sgt $U %b, %c\n%n = icmp sle $T %a, splat ($E 1)\n"
        "%x = $O $B %p, %q\n%y = $O $B %q, %n\n%z = $O $B %n, %p\n%s = select $B %x, $U %b, $U %c\n%e = zext $B %y to $U\n"
        "%f = sext $B %z to $U\n%t = add $U %s, %e\n%r = xor $U %t, %f"}},
    {"eq|ne", LANES("i8") "|" LANES("i32") "|<70 x i16>", .subject = {"{i$N, i1, i1}", "$T", .body =
        "%k = icmp $O $T %a, %b\n%bits = bitcast $B %k to i$N\n%any = call i1 @llvm.vector.reduce.or($B %k)\n"
        "%all = call i1 @llvm.vector.reduce.and($B %k)\n%x = insertvalue {i$N, i1, i1} poison, i$N %bits, 0\n"
        "%y = insertvalue {i$N, i1, i1} %x, i1 %any, 1\n%r = insertvalue {i$N, i1, i1} %y, i1 %all, 2"}},

    {"add|sub", "<16 x i8>|<4 x i8>", "i16", {"$U", "$T", "$T", "$U", WIDENING("sext")}},
    {"add|sub", "<2 x i32>|<4 x i32>", "i64", {"$U", "$T", "$T", "$U", WIDENING("sext")}},
    {"add|sub", "<16 x i8>|<4 x i8>", "i16", {"$U", "$T", "$T", "$U", WIDENING("zext")}},
    {"add|sub", "<2 x i32>|<4 x i32>", "i64", {"$U", "$T", "$T", "$U", WIDENING("zext")}},
    {"zext|sext", "<16 x i8>|<4 x i8>", "i16", {"$T", "$T", .body = "%x = $O $T %a to $U\n%y = $O $T %b to $U\n"
        "%p = mul $U %x, splat (i16 77)\n%q = mul $U %y, splat (i16 150)\n%s = add $U %p, %q\n%h = lshr $U %s, splat (i16 8)\n%r = trunc $U %h to $T"}},
    {"lshr|ashr", "<8 x i16>|<2 x i32>|<2 x i64>", "i8", {"$U", "$T", .body = FUSIBLE}},
    {"0, i32 4, i32 1, i32 5|1, i32 3, i32 5, i32 7|5, i32 1, i32 7, i32 3|3, i32 4, i32 5, i32 6|1, i32 0, i32 3, i32 2|"
     "6, i32 6, i32 6, i32 6|0, i32 1, i32 7, i32 3|2, i32 3, i32 6, i32 7|3, i32 2, i32 1, i32 0",
        "<4 x i8>|<4 x i16>|<4 x float>|<4 x i64>", .subject.body = "%r = shufflevector $T %a, $T %b, <4 x i32> <i32 $O>"},
};

#define SCALABLE(lanes, element) "<vscale x " #lanes " x " element ">"
#define SOME_LANES(element) SCALABLE(2, element) "|" SCALABLE(4, element) "|" SCALABLE(16, element)
#define SCALABLE_INTS SCALABLE(16, "i8") "|" SCALABLE(4, "i8") "|" SCALABLE(8, "i16") "|" SCALABLE(2, "i32") "|" \
    SCALABLE(8, "i32") "|" SCALABLE(2, "i64")
#define SCALABLE_FLOATS SCALABLE(4, "half") "|" SCALABLE(2, "float") "|" SCALABLE(4, "float") "|" SCALABLE(4, "double")
#define SCALABLE_DATA SCALABLE_INTS "|" SCALABLE_FLOATS
#define MASK_OF_C "%k = trunc $U %c to $B\n"
#define WITH_MASK(result, text) "i8", {result, "$T", "$T", "$U", MASK_OF_C text}

const Family scalable_families[] = {
    {"add|sub|mul|and|or|xor|shl|lshr|ashr", SCALABLE_INTS, .subject.body = BINARY},
    {"add|sub|mul|and|xor|shl|lshr|ashr", SCALABLE_INTS, .subject.body = "%r = $O $T %a, $K"},
    {"udiv|sdiv|urem|srem", SCALABLE_INTS, .subject.body = "%d = or $T %b, splat ($E 1)\n%r = $O $T %a, %d"},
    {"umin|umax|smin|smax|uadd.sat|sadd.sat|usub.sat|ssub.sat", SCALABLE_INTS, .subject.body =
        "%x = call $T @llvm.$O($T %a, $T %b)\n%r = call $T @llvm.$O($T %x, $T $K)"},
    {"fshl|fshr", SCALABLE_INTS, .subject.body = CALL3},
    {"ctpop|bitreverse|vector.reverse", SCALABLE_INTS, .subject.body = CALL1},
    {"bswap", SCALABLE(4, "i16") "|" SCALABLE(2, "i64"), .subject.body = CALL1},
    {"abs|ctlz|cttz", SCALABLE_INTS, .subject.body = "%r = call $T @llvm.$O($T %a, i1 false)"},
    {ICMPS, SCALABLE_INTS, .subject.body = "%k = icmp $O $T %a, %b\n%l = icmp $O $T %c, $K\n%x = sext $B %k to $T\n"
        "%n = and $B %k, %l\n%y = zext $B %n to $T\n%r = sub $T %x, %y"},
    {"zext|sext", SOME_LANES("i8") "|" SCALABLE(8, "i16"), "i32|i64", CAST},
    {"zext|sext", SCALABLE(4, "i8") "|" SCALABLE(2, "i16"), "i32|i64", {"$U", "$T", .body = "%x = load $T, ptr %m, align 2\n%r = $O $T %x to $U"}},
    {"trunc", SOME_LANES("i8") "|" SCALABLE(8, "i16"), "i32|i64", CAST_BACK},

    {"fadd|fsub|fmul|fdiv|frem", SCALABLE_FLOATS, .subject.body = BINARY},
    {"minnum|maxnum|minimum|maximum|copysign", SCALABLE_FLOATS, .subject.body = CALL2},
    {"fma", SCALABLE_FLOATS, .subject.body = "%n = fneg $T %a\n%x = call $T @llvm.fma($T %n, $T %b, $T %c)\n%r = call $T @llvm.fma($T %x, $T %b, $T %a)"},
    {"fabs|sqrt|" ROUNDINGS, SCALABLE_FLOATS, .subject.body = CALL1},
    {FCMPS, SCALABLE_FLOATS, "i8", {"$U", "$T", .body = "%k = fcmp $O $T %a, %b\n%r = sext $B %k to $U"}},
    {"uitofp|sitofp", SCALABLE_FLOATS, "i8|i16|i32|i64", CAST_BACK},
    {"fptoui.sat|fptosi.sat", SCALABLE_FLOATS, "i8|i16|i32|i64", SATURATED},
    {"fpext", SOME_LANES("half"), "float|double", CAST},
    {"fptrunc", SOME_LANES("half"), "float|double", CAST_BACK},
    {"fpext", SOME_LANES("float"), "double", CAST},
    {"fptrunc", SOME_LANES("float"), "double", CAST_BACK},
    {"zext|sext", SCALABLE(8, "i16"), "i32", {"$U", "$T", .body = "%x = load $T, ptr %m, align 2\n%r = $O $T %x to $U"}},
    {SCALABLE(8, "i8") "|" SCALABLE(2, "float"), SCALABLE(4, "i16") "|" SCALABLE(2, "i32"), .subject = {"$O", "$T", .body = "%r = bitcast $T %a to $O"}},

    {"add|sub|mul|or", SCALABLE_INTS, WITH_MASK("$T", "%x = $O $T %a, %b\n%y = select $B %k, $T %x, $T %a\n"
        "%p = mul $T %y, %b\n%z = $O $T %a, %p\n%s = select $B %k, $T %z, $T %a\n%r = xor $T %s, %y")},
    {"and|or|xor", SCALABLE_INTS, WITH_MASK("$T", "%l = icmp slt $T %a, %b\n%n = xor $B %k, splat (i1 true)\n"
        "%x = $O $B %l, %n\n%y = call $B @llvm.vector.reverse($B %x)\n%z = select $B %y, $B %k, $B %l\n%r = select $B %z, $T %a, $T %b")},
    {"and|or|xor", SCALABLE_INTS, WITH_MASK("{i1, i1}", "%l = icmp ule $T %a, %b\n%x = $O $B %l, %k\n"
        "%y = call i1 @llvm.vector.reduce.$O($B %x)\n%z = extractelement $B %x, i64 0\n"
        "%s = insertvalue {i1, i1} poison, i1 %y, 0\n%r = insertvalue {i1, i1} %s, i1 %z, 1")},
    {"add|mul|and|or|xor|umin|umax|smin|smax", SCALABLE_INTS, WITH_MASK("$E",
        "%x = select $B %k, $T %a, $T zeroinitializer\n%r = call $E @llvm.vector.reduce.$O($T %x)")},
    {"fminimum|fmaximum", SCALABLE_FLOATS, .subject = {"$E", "$T", .body = "%r = call $E @llvm.vector.reduce.$O($T %a)"}},
    {"fadd", SCALABLE_FLOATS, .subject = {"$E", "$T", "$E", .body = "%r = call $E @llvm.vector.reduce.$O($E %b, $T %a)"}},
    {"%b|0|1|3", SCALABLE_DATA, .subject = {"$E", "$T", "i8", "i8", "%r = extractelement $T %a, i8 $O"}},
    {"%c|0|$L", SCALABLE_DATA, .subject = {"$T", "$T", "$E", "i8", "%r = insertelement $T %a, $E %b, i8 $O"}},
    {"", SCALABLE_DATA, .subject = {"$T", "$E", .body =
        "%x = insertelement $T poison, $E %a, i64 0\n%r = shufflevector $T %x, $T poison, <vscale x $N x i32> zeroinitializer"}},
    {"-2|0|1", SCALABLE_DATA, .subject.body = "%r = call $T @llvm.vector.splice($T %a, $T %b, i32 $O)"},
    {"%a|zeroinitializer", SCALABLE_DATA, WITH_MASK("$T",
        "%r = call $T @llvm.masked.load(ptr align 1 %m, $B %k, $T $O)\ncall void @llvm.masked.store($T %b, ptr align 1 %m, $B %k)")},
    {"", SCALABLE_DATA, WITH_MASK("$T", "%j = lshr $U %c, splat (i8 4)\n%i = zext $U %j to $I\n%p = getelementptr $E, ptr %m, $I %i\n"
        "%r = call $T @llvm.masked.gather($P align 1 %p, $B %k, $T %a)\ncall void @llvm.masked.scatter($T %b, $P align 1 %p, $B %k)")},
    {"i8|i32|i64", SCALABLE_INTS, .subject = {"$T", "$O", .body = "%k = call $B @llvm.get.active.lane.mask($O %a, $O %b)\n"
        "%s = call $T @llvm.stepvector()\n%r = select $B %k, $T %s, $T splat ($E -1)"}},
    {"%l|%both", SCALABLE_INTS, WITH_MASK("$T", "%first = extractelement $U %c, i64 1\n%n = lshr i8 %first, 4\n"
        "%l = call $B @llvm.get.active.lane.mask(i8 0, i8 %n)\n%both = and $B %k, %l\n"
        "%x = call $T @llvm.masked.load(ptr align 8 %m, $B $O, $T %b)\n%p = mul $T %x, %a\n%s = add $T %p, %b\n"
        "%y = select $B $O, $T %s, $T %b\n%d = sub $T %a, %y\ncall void @llvm.masked.store($T %d, ptr align 8 %m, $B $O)\n"
        "%z = select $B $O, $T %d, $T zeroinitializer\n%t = call $E @llvm.vector.reduce.add($T %z)\n"
        "%r = insertelement $T %y, $E %t, i64 0")},
    {"1|3|16|-32|1000", "i32|i64", .subject.body = "%v = call $T @llvm.vscale()\n%x = mul $T %v, $O\n%y = add $T %a, %x\n%r = xor $T %y, %x"},
};
/* clang-format on */
const u32 family_count = COUNT_OF(families), scalable_family_count = COUNT_OF(scalable_families);

typedef struct Choice {
    const char *name, *type, *other, *element;
    u32 lanes; /* 0 for a scalar */
    bool scales;
    u64 random;
} Choice;

static const char *with_lanes(const Choice *choice, const char *element) {
    return choice->lanes ? test_format("<%s%u x %s>", choice->scales ? "vscale x " : "", choice->lanes, element)
                         : element;
}

static u32 number_in(const char *text) { return (u32)strtoul(text, NULL, 10); }
static u32 result_lanes(const Choice *choice) { return number_in(choice->name); }

static const char *shuffle_mask(Choice *choice) {
    const char *text = test_format("<%u x i32> ", result_lanes(choice));
    for (u32 i = 0; i < result_lanes(choice); i++)
        text = test_format("%s%ci32 %u", text, i ? ',' : '<',
                           (u32)(test_random(&choice->random) >> 32) % (2 * choice->lanes));
    return test_format("%s>", text);
}

static const char *small_constant(Choice *choice) {
    u32 value = (u32)(test_random(&choice->random) >> 32) % number_in(choice->element + 1);
    return choice->lanes ? test_format("splat (%s %u)", choice->element, value) : test_format("%u", value);
}

static const char *meaning(Choice *choice, char letter) {
    switch (letter) {
    case 'O': return strcmp(choice->name, "$L") ? choice->name : test_format("%u", choice->lanes - 1);
    case 'Z': return choice->name[0] == '%' ? "%size" : choice->name;
    case 'T': return choice->type;
    case 'U': return with_lanes(choice, choice->other);
    case 'E': return choice->element;
    case 'N': return test_format("%u", choice->lanes);
    case 'R': return test_format("%u", result_lanes(choice));
    case 'B': return with_lanes(choice, "i1");
    case 'I': return with_lanes(choice, "i64");
    case 'P': return with_lanes(choice, "ptr");
    case 'S': return shuffle_mask(choice);
    default: return small_constant(choice);
    }
}

static const char *filled(Choice *choice, const char *pattern) {
    Buffer text = buffer_make(test_arena());
    for (const char *at = pattern; *at; at++) {
        if (*at == '$') {
            buffer_text(&text, meaning(choice, *++at));
        } else {
            buffer_byte(&text, (u8)*at);
        }
    }
    return buffer_as_str(&text).data;
}

/* Takes the first item off a list, which becomes null after the last. */
static const char *next_item(const char **list) {
    const char *item = *list;
    size_t length = strcspn(item, "|");
    *list = item[length] ? item + length + 1 : NULL;
    return test_format("%.*s", (int)length, item);
}

static Subject subject_of(Choice choice, Subject pattern) {
    choice.element = choice.type;
    choice.scales = str_starts_with(str_from(choice.type), STR("<vscale"));
    const char *count = choice.type + strlen(choice.scales ? "<vscale x " : "<");
    choice.lanes = choice.type[0] == '<' ? number_in(count) : 0;
    if (choice.lanes) {
        const char *element = strstr(count, " x ") + strlen(" x ");
        choice.element = test_format("%.*s", (int)strlen(element) - 1, element);
    }
    choice.random = hash_str(str_from(choice.type)) + hash_str(str_from(choice.name));
    Subject subject = {.result = filled(&choice, pattern.result ? pattern.result : "$T")};
    subject.a = pattern.a ? filled(&choice, pattern.a) : subject.result;
    subject.b = pattern.b ? filled(&choice, pattern.b) : subject.a;
    subject.c = pattern.c ? filled(&choice, pattern.c) : subject.b;
    subject.body = filled(&choice, pattern.body);
    return subject;
}

void each_subject(const Family *family, SubjectVisitor *visit, void *data) {
    Choice choice = {0};
    for (const char *types = family->types; types;) {
        choice.type = next_item(&types);
        for (const char *names = family->names; names;) {
            choice.name = next_item(&names);
            for (const char *others = family->others ? family->others : ""; others;) {
                choice.other = next_item(&others);
                visit(subject_of(choice, family->subject), data);
            }
        }
    }
}
