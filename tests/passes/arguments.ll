; expect @scale udiv=0
define internal i64 @scale(i64 %x, i64 %by) noinline {
  %r = udiv i64 %x, %by
  ret i64 %r
}

; expect @caller call=2
define i64 @caller(i64 %x, i64 %y, ptr %p) {
  %a = call i64 @scale(i64 %x, i64 8)
  %b = call i64 @scale(i64 %y, i64 8)
  %r = add i64 %a, %b
  ret i64 %r
}
