@kept = internal global ptr @referred
@lost = internal global ptr @unused

define internal void @referred() {
  ret void
}

define internal void @unused() {
  call void @unused()
  store ptr null, ptr @lost
  ret void
}

; expect @f symbols=3
define i64 @f(i64 %x, i64 %y, ptr %p) {
  %v = load volatile ptr, ptr @kept
  ret i64 0
}
