define i64 @square(i64 %x) noinline {
  %r = mul i64 %x, %x
  ret i64 %r
}

define i64 @peek(ptr %p) noinline {
  %r = load i64, ptr %p
  ret i64 %r
}

define void @poke(ptr %p) noinline {
  store i64 1, ptr %p
  ret void
}

; expect @pure call=1
define i64 @pure(i64 %x, i64 %y, ptr %p) {
  %a = call i64 @square(i64 %x)
  %b = call i64 @square(i64 %x)
  %unused = call i64 @square(i64 %y)
  store i64 %a, ptr %p
  ret i64 %b
}

; expect @reader load=0 store=1
define i64 @reader(i64 %x, i64 %y, ptr %p) {
  store i64 %x, ptr %p
  %a = call i64 @peek(ptr %p)
  %b = load i64, ptr %p
  %r = add i64 %a, %b
  ret i64 %r
}

; expect @argument_memory load=1
define i64 @argument_memory(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  store i64 %x, ptr %p
  call void @poke(ptr %s)
  %a = load i64, ptr %p
  %b = load i64, ptr %s
  %r = add i64 %a, %b
  ret i64 %r
}
