; expect @by_constant udiv=0
define i64 @by_constant(i64 %x, i64 %y, ptr %p) {
  %r = udiv i64 %x, 7
  ret i64 %r
}

; expect @paired udiv=1 urem=0
define i64 @paired(i64 %x, i64 %y, ptr %p) {
  %by = or i64 %y, 1
  %r = urem i64 %x, %by
  store i64 %r, ptr %p
  %q = udiv i64 %x, %by
  ret i64 %q
}
