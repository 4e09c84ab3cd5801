define i64 @peek(ptr %p) noinline optnone {
  %r = load i64, ptr %p
  ret i64 %r
}

; expect @shared_return tail=1 ret=2
define i64 @shared_return(i64 %x, i64 %y, ptr %p) {
entry:
  %c = icmp ult i64 %x, %y
  br i1 %c, label %a, label %end
a:
  %v = call i64 @peek(ptr %p)
  br label %end
end:
  %r = phi i64 [ %v, %a ], [ 0, %entry ]
  ret i64 %r
}

; expect @passes_slot tail=0
define i64 @passes_slot(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  store i64 %x, ptr %s
  %r = call i64 @peek(ptr %s)
  ret i64 %r
}
