define void @bump(ptr %p) noinline optnone {
  %v = load i64, ptr %p
  %w = add i64 %v, 3
  store i64 %w, ptr %p
  ret void
}

; expect @flag branch=1
define i64 @flag(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, %y
  br i1 %c, label %a, label %b
a:
  call void @bump(ptr %p)
  br label %join
b:
  store i64 9, ptr %p
  br label %join
join:
  %flag = phi i32 [ 1, %a ], [ 0, %b ]
  %v = phi i64 [ %x, %a ], [ %y, %b ]
  %w = mul i64 %v, %v
  %t = icmp ne i32 %flag, 0
  br i1 %t, label %more, label %end
more:
  call void @bump(ptr %p)
  br label %end
end:
  ret i64 %w
}

; expect @same_test branch=1
define i64 @same_test(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, 4
  br i1 %c, label %a, label %join
a:
  call void @bump(ptr %p)
  br label %join
join:
  br i1 %c, label %end, label %more
more:
  store i64 %y, ptr %p
  br label %end
end:
  ret i64 0
}
