; expect @diamond branch=0 select=1
define i64 @diamond(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, 5
  br i1 %c, label %a, label %b
a:
  %u = add i64 %x, %y
  br label %end
b:
  %v = xor i64 %y, 9
  br label %end
end:
  %r = phi i64 [ %u, %a ], [ %v, %b ]
  ret i64 %r
}

; expect @stores branch=0 store=1
define i64 @stores(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, 5
  br i1 %c, label %a, label %b
a:
  store i64 %y, ptr %p
  br label %end
b:
  store i64 7, ptr %p
  br label %end
end:
  ret i64 0
}

; expect @range branch=1
define i64 @range(i64 %x, i64 %y, ptr %p) {
  %c = icmp sgt i64 %x, 1
  br i1 %c, label %a, label %end
a:
  %d = icmp slt i64 %x, 7
  br i1 %d, label %b, label %end
b:
  store i64 %y, ptr %p
  br label %end
end:
  ret i64 0
}

; expect @may_trap branch=1
define i64 @may_trap(i64 %x, i64 %y, ptr %p) {
entry:
  %c = icmp ne i64 %y, 0
  br i1 %c, label %a, label %end
a:
  %q = udiv i64 %x, %y
  br label %end
end:
  %r = phi i64 [ %q, %a ], [ 0, %entry ]
  ret i64 %r
}

; expect @two_tests branch=0
define i64 @two_tests(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, 5
  br i1 %c, label %a, label %end
a:
  %d = icmp ult i64 %y, 7
  br i1 %d, label %b, label %end
b:
  br label %end
end:
  %r = phi i64 [ %x, %0 ], [ %x, %a ], [ %y, %b ]
  ret i64 %r
}
