define void @bump(ptr %p) noinline optnone {
  %v = load i64, ptr %p
  %w = add i64 %v, 3
  store i64 %w, ptr %p
  ret void
}

; expect @overwritten store=3
define i64 @overwritten(i64 %x, i64 %y, ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  store i64 1, ptr %p
  %c = icmp ult i64 %x, %y
  br i1 %c, label %a, label %end
a:
  store i64 %x, ptr %q
  br label %end
end:
  store i64 %y, ptr %p
  %t = getelementptr i8, ptr %p, i64 16
  store i64 0, ptr %t
  ret i64 0
}

; expect @read_by_call store=2
define i64 @read_by_call(i64 %x, i64 %y, ptr %p) {
  store i64 %x, ptr %p
  call void @bump(ptr %p)
  store i64 %y, ptr %p
  ret i64 0
}

; expect @before_return store=1
define i64 @before_return(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  store i64 %x, ptr %s
  call void @bump(ptr %s)
  %r = load i64, ptr %s
  store i64 %y, ptr %s
  ret i64 %r
}

; expect @only_written slot=0
define i64 @only_written(i64 %x, i64 %y, ptr %p) {
  %s = alloca [8 x i64]
  %i = and i64 %x, 7
  %q = getelementptr i64, ptr %s, i64 %i
  store i64 %y, ptr %q
  ret i64 0
}
