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

; expect @inner udiv=0
define internal i64 @inner(i64 %x, i64 %by) noinline {
  %r = udiv i64 %x, %by
  ret i64 %r
}

define internal i64 @middle(i64 %x, i64 %by) noinline {
  %r = call i64 @inner(i64 %x, i64 %by)
  ret i64 %r
}

; expect @chain call=1
define i64 @chain(i64 %x, i64 %y, ptr %p) {
  %r = call i64 @middle(i64 %x, i64 16)
  ret i64 %r
}
