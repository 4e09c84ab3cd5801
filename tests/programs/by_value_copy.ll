; The callee changes its own copy, also when the caller has nothing else to legalize.
define void @change(ptr byval([4 x i64]) %copy) noinline {
  store volatile i64 -1, ptr %copy
  ret void
}

define i32 @main() {
  %original = alloca [4 x i64]
  store i64 0, ptr %original
  call void @change(ptr byval([4 x i64]) %original)
  %kept = load volatile i32, ptr %original
  ret i32 %kept
}
