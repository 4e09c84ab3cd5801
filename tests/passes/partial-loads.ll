define void @bump(ptr %p) noinline optnone {
  %v = load i64, ptr %p
  %w = add i64 %v, 3
  store i64 %w, ptr %p
  ret void
}

; expect @reload_after_call load=2 phi=1
define i64 @reload_after_call(i64 %x, i64 %y, ptr %p) {
  %a = load i64, ptr %p
  %c = icmp ult i64 %a, %x
  br i1 %c, label %grow, label %end
grow:
  call void @bump(ptr %p)
  br label %end
end:
  %r = load i64, ptr %p
  ret i64 %r
}
