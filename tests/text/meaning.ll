; Each check is a value that the reader has to lower or the printer to expand. `main` returns the number of the first
; that fails. The types come last, and some values before their definitions, on purpose.

@failed = internal global i32 0
@count = internal global i32 0
@record = global %record { i8 -2, [2 x i32] [i32 7, i32 9], ptr getelementptr (%record, ptr @record, i64 0, i32 1, i64 1) }
@second = alias i32, getelementptr (i8, ptr @record, i64 8)
@distances = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @"odd \22name\0A" to i64), i64 ptrtoint (ptr @distances to i64)) to i32)]
@"odd \22name\0A" = internal constant [4 x i8] c"a\\\00\FF"
@bits = global <10 x i1> <i1 true, i1 false, i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 true>
@wide = global i128 -18446744073709551617
@targets = constant [2 x ptr] [ptr blockaddress(@jump, %one), ptr blockaddress(@jump, %two)]
@started = global i64 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @start, ptr null }]

define internal void @start() { store i64 5, ptr @started ret void }

define internal void @check(i64 %got, i64 %wanted) {
  %1 = load i32, ptr @count
  %2 = add i32 %1, 1
  store i32 %2, ptr @count
  %3 = load i32, ptr @failed
  %4 = icmp eq i32 %3, 0
  %5 = icmp ne i64 %got, %wanted
  %6 = and i1 %4, %5
  %7 = select i1 %6, i32 %2, i32 %3, !prof !0
  store i32 %7, ptr @failed
  ret void
}

define internal void @check32(i32 %got, i32 %wanted) {
  %x = zext i32 %got to i64
  %y = zext i32 %wanted to i64
  tail call void @check(i64 %x, i64 %y)
  ret void
}

define internal void @check_float(float %got, i32 %wanted) {
  %bits = bitcast float %got to i32
  call void @check32(i32 %bits, i32 %wanted)
  ret void
}

define internal i64 @jump(i64 %which) {
  %entry = getelementptr [2 x ptr], ptr @targets, i64 0, i64 %which
  %target = load ptr, ptr %entry
  indirectbr ptr %target, [label %two, label %one, label %two]
one:
  br label %two
two:
  %result = phi i64 [ 20, %0 ], [ 10, %one ], [ 20, %0 ]
  ret i64 %result
}

define internal i64 @choose(i128 %x) {
entry:
  br label %test
done:
  %address = phi ptr [ getelementptr (i8, ptr @record, i64 4), %test ], [ getelementptr (i8, ptr @record, i64 4), %test ], [ %late, %other ]
  %value = load i32, ptr %address
  %result = zext i32 %value to i64
  ret i64 %result
test:
  switch i128 %x, label %other [ i128 18446744073709551616, label %done
                                 i128 -1, label %done ]
other:
  %late = getelementptr inbounds %record, ptr @record, i64 0, i32 1, i32 1
  br label %done
}

define internal void @data() {
  %1 = load i64, ptr @started
  call void @check(i64 %1, i64 5)
  %2 = load ptr, ptr getelementptr (%record, ptr @record, i64 0, i32 2)
  %3 = load i32, ptr %2
  call void @check32(i32 %3, i32 9)
  %4 = load i32, ptr @second
  call void @check32(i32 %4, i32 9)
  %5 = call ptr @llvm.load.relative.i32(ptr @distances, i32 0)
  %6 = load i32, ptr %5, align 1
  call void @check32(i32 %6, i32 u0xFF005C61)
  %7 = load i16, ptr @bits
  %8 = and i16 %7, 1023
  %9 = zext i16 %8 to i64
  call void @check(i64 %9, i64 517)
  %10 = load <2 x i64>, ptr @wide
  %11 = extractelement <2 x i64> %10, i8 1
  call void @check(i64 %11, i64 -2)
  %12 = insertvalue { i8, { i32, i32 } } { i8 1, { i32, i32 } { i32 2, i32 3 } }, i32 4, 1, 0
  %13 = extractvalue { i8, { i32, i32 } } %12, 1, 1
  call void @check32(i32 %13, i32 3)
  store i64 3, ptr @local
  %14 = load i64, ptr @local
  call void @check(i64 %14, i64 3)
  %15 = cmpxchg ptr @started, i64 5, i64 6 release acquire
  %16 = extractvalue { i64, i1 } %15, 1
  %17 = zext i1 %16 to i64
  call void @check(i64 %17, i64 1)
  ret void
}

define internal void @integers() {
  %1 = call i32 @llvm.scmp.i32.i8(i8 -1, i8 1)
  call void @check32(i32 %1, i32 -1)
  %2 = call i32 @llvm.ucmp.i32.i8(i8 -1, i8 1)
  call void @check32(i32 %2, i32 1)
  %3 = call i32 @llvm.sshl.sat.i32(i32 -3, i32 30)
  call void @check32(i32 %3, i32 -2147483648)
  %4 = call i32 @llvm.ushl.sat.i32(i32 5, i32 30)
  call void @check32(i32 %4, i32 -1)
  %5 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 65536, i32 32768)
  %6 = extractvalue { i32, i1 } %5, 1
  %7 = sext i1 %6 to i64
  call void @check(i64 %7, i64 -1)
  %8 = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> <i1 0, i1 0, i1 1, i1 1>, i1 false)
  call void @check32(i32 %8, i32 2)
  %9 = shufflevector <2 x i32> <i32 1, i32 2>, <2 x i32> splat (i32 10), <4 x i32> <i32 1, i32 2, i32 3, i32 1>
  %10 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %9)
  call void @check32(i32 %10, i32 24)
  %11 = call { i32, i32 } asm "", "=r,=r,1,0,~{memory}"(i32 6, i32 8)
  %12 = extractvalue { i32, i32 } %11, 0
  call void @check32(i32 %12, i32 8)
  ret void
}

define internal void @floats() {
  call void @check_float(float -1.5e+00, i32 u0xBFC00000)
  call void @check_float(float 0x36A0000000000000, i32 1)
  call void @check_float(float 0x7FF8000020000000, i32 u0x7FC00001)
  %1 = fptrunc x86_fp80 0xK4000C000000000000000 to float
  call void @check_float(float %1, i32 u0x40400000)
  %2 = fptrunc fp128 0xL00000000000000004000800000000000 to float
  call void @check_float(float %2, i32 u0x40400000)
  %3 = call float @llvm.ldexp.f32.i32(float 1.5, i32 1)
  call void @check_float(float %3, i32 u0x40400000)
  %4 = call { double, i32 } @llvm.frexp.f64.i32(double 48.0)
  %5 = extractvalue { double, i32 } %4, 1
  call void @check32(i32 %5, i32 6)
  %6 = call { float, float } @llvm.modf.f32(float 3.25)
  %7 = extractvalue { float, float } %6, 1
  call void @check_float(float %7, i32 u0x40400000)
  %8 = call i64 @llvm.lround.i64.f64(double -2.5)
  call void @check(i64 %8, i64 -3)
  %9 = call reassoc float @llvm.vector.reduce.fmul.v2f32(float 2.0, <2 x float> <float 0.5, float 3.0>)
  call void @check_float(float %9, i32 u0x40400000)
  %10 = call float @llvm.fmuladd.f32(float 2.0, float 2.0, float -1.0)
  call void @check_float(float %10, i32 u0x40400000)
  ret void
}

define i32 @main() {
  call void @data()
  call void @integers()
  call void @floats()
  %1 = call i64 @jump(i64 0)
  call void @check(i64 %1, i64 10)
  %2 = call i64 @jump(i64 1)
  call void @check(i64 %2, i64 20)
  %3 = call i64 @choose(i128 18446744073709551616)
  call void @check(i64 %3, i64 7)
  %4 = call i64 @choose(i128 0)
  call void @check(i64 %4, i64 9)
  %5 = load i32, ptr @failed
  ret i32 %5
}

@local = thread_local global i64 0
%record = type { i8, %pair, ptr }
%pair = type [2 x i32]
!0 = !{!"branch_weights", i32 1, i32 3}
