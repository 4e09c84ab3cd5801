@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]
@text = private constant [4 x i8] c"100\00"
@table = constant {ptr, i32, [2 x i16]} {ptr getelementptr (i8, ptr @text, i64 1), i32 7, [2 x i16] [i16 1, i16 2]}, align 16
@zeros = weak global [8 x i64] zeroinitializer
@own = thread_local global i64 3
@second = alias i64, getelementptr (i8, ptr @zeros, i64 8)
@maybe = extern_weak global i8

declare i64 @atol(ptr)
declare i32 @atexit(ptr)

define internal void @stop() {
  ret void
}

define internal void @start() section ".text.start" {
  store ptr @maybe, ptr @second
  call i32 @atexit(ptr @stop)
  ret void
}

define double @f(i32 %x) noinline {
  %p = load ptr, ptr @table
  %a = call i64 @atol(ptr %p)
  %b = load i64, ptr @own
  %c = add nsw i64 %a, %b
  %d = sitofp i64 %c to double
  %e = fmul double %d, 1.25e10
  ret double %e
}
