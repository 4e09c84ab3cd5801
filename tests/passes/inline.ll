define i64 @twice(i64 %x) {
  %r = add i64 %x, %x
  ret i64 %r
}

define weak i64 @replaceable(i64 %x) {
  ret i64 %x
}

define i64 @wider(i64 %x) "target-features"="+avx2" {
  ret i64 %x
}

define i64 @clobber(ptr byval(i64) %q) {
  %v = load i64, ptr %q
  store i64 0, ptr %q
  ret i64 %v
}

define i64 @scratch(i64 %n) alwaysinline {
  %s = alloca i64, i64 %n
  store volatile i64 %n, ptr %s
  %v = load i64, ptr %s
  ret i64 %v
}

define i64 @long(i1 %quick, i64 %v0, ptr %p) {
  br i1 %quick, label %short, label %rest
short:
  ret i64 %v0
rest:
  %v1 = udiv i64 %v0, 2
  store volatile i64 %v1, ptr %p
  %v2 = udiv i64 %v1, 3
  store volatile i64 %v2, ptr %p
  %v3 = udiv i64 %v2, 4
  store volatile i64 %v3, ptr %p
  %v4 = udiv i64 %v3, 5
  store volatile i64 %v4, ptr %p
  %v5 = udiv i64 %v4, 6
  store volatile i64 %v5, ptr %p
  %v6 = udiv i64 %v5, 7
  store volatile i64 %v6, ptr %p
  %v7 = udiv i64 %v6, 8
  store volatile i64 %v7, ptr %p
  %v8 = udiv i64 %v7, 9
  store volatile i64 %v8, ptr %p
  %v9 = udiv i64 %v8, 10
  store volatile i64 %v9, ptr %p
  %v10 = udiv i64 %v9, 11
  store volatile i64 %v10, ptr %p
  %v11 = udiv i64 %v10, 12
  store volatile i64 %v11, ptr %p
  %v12 = udiv i64 %v11, 13
  store volatile i64 %v12, ptr %p
  %v13 = udiv i64 %v12, 14
  store volatile i64 %v13, ptr %p
  %v14 = udiv i64 %v13, 15
  store volatile i64 %v14, ptr %p
  %v15 = udiv i64 %v14, 16
  store volatile i64 %v15, ptr %p
  %v16 = udiv i64 %v15, 17
  store volatile i64 %v16, ptr %p
  %v17 = udiv i64 %v16, 18
  store volatile i64 %v17, ptr %p
  %v18 = udiv i64 %v17, 19
  store volatile i64 %v18, ptr %p
  ret i64 %v18
}

; expect @small call=0
define i64 @small(i64 %x, i64 %y, ptr %p) {
  %r = call i64 @twice(i64 %x)
  ret i64 %r
}

; expect @weak call=1
define i64 @weak(i64 %x, i64 %y, ptr %p) {
  %r = call i64 @replaceable(i64 %x)
  ret i64 %r
}

; expect @other_cpu call=1
define i64 @other_cpu(i64 %x, i64 %y, ptr %p) {
  %r = call i64 @wider(i64 %x)
  ret i64 %r
}

; expect @by_value call=0 store=0
define i64 @by_value(i64 %x, i64 %y, ptr %p) {
  %r = call i64 @clobber(ptr byval(i64) %p)
  ret i64 %r
}

; expect @dynamic_alloca call=0 stackrestore=1
define i64 @dynamic_alloca(i64 %x, i64 %y, ptr %p) {
  %m = and i64 %x, 7
  %n = add i64 %m, 1
  %r = call i64 @scratch(i64 %n)
  ret i64 %r
}

; expect @constant_argument call=0
define i64 @constant_argument(i64 %x, i64 %y, ptr %p) {
  %r = call i64 @long(i1 true, i64 %x, ptr %p)
  ret i64 %r
}

; expect @too_long call=1
define i64 @too_long(i64 %x, i64 %y, ptr %p) {
  %c = icmp eq i64 %y, 0
  %r = call i64 @long(i1 %c, i64 %x, ptr %p)
  ret i64 %r
}
