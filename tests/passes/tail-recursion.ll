; expect @gcd call=0
define i64 @gcd(i64 %x, i64 %y, ptr %p) {
  %z = icmp eq i64 %y, 0
  br i1 %z, label %done, label %more
done:
  ret i64 %x
more:
  %m = urem i64 %x, %y
  %r = call i64 @gcd(i64 %y, i64 %m, ptr %p)
  ret i64 %r
}

; expect @product call=0
define i64 @product(i64 %x, i64 %y, ptr %p) {
entry:
  %z = icmp eq i64 %x, 0
  br i1 %z, label %end, label %more
more:
  %h = lshr i64 %x, 2
  %s = call i64 @product(i64 %h, i64 %y, ptr %p)
  %t = mul i64 %s, %x
  br label %end
end:
  %r = phi i64 [ %y, %entry ], [ %t, %more ]
  ret i64 %r
}

; expect @passes_slot call=1
define i64 @passes_slot(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  store i64 %x, ptr %s
  %z = icmp eq i64 %x, 0
  br i1 %z, label %done, label %more
done:
  %v = load i64, ptr %p
  ret i64 %v
more:
  %h = lshr i64 %x, 9
  %r = call i64 @passes_slot(i64 %h, i64 %y, ptr %s)
  ret i64 %r
}
