; expect @rare_use entry=2
define i64 @rare_use(i64 %x, i64 %y, ptr %p) {
  %a = mul i64 %x, %y
  %b = xor i64 %a, %x
  %c = icmp eq i64 %x, 3
  br i1 %c, label %rare, label %end
rare:
  store i64 %b, ptr %p
  br label %end
end:
  ret i64 0
}
