@fixed = internal global i64 5
@unread = internal global i64 0
@counter = internal global i64 0

; expect @never_written load=0
define i64 @never_written(i64 %x, i64 %y, ptr %p) {
  %r = load i64, ptr @fixed
  ret i64 %r
}

; expect @never_read store=0
define i64 @never_read(i64 %x, i64 %y, ptr %p) {
  store i64 %x, ptr @unread
  ret i64 0
}

; expect @both load=1 store=1
define i64 @both(i64 %x, i64 %y, ptr %p) {
  %r = load i64, ptr @counter
  store i64 %x, ptr @counter
  ret i64 %r
}
