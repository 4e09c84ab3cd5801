; expect @chain jump=0 branch=0
define i64 @chain(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, %y
  br i1 %c, label %a, label %b
a:
  br label %end
b:
  br label %end
end:
  br label %last
last:
  ret i64 %x
}

; expect @one_case switch=0 unreachable=0
define i64 @one_case(i64 %x, i64 %y, ptr %p) {
  %b = and i64 %x, 1
  switch i64 %b, label %never [ i64 0, label %even i64 1, label %odd ]
never:
  unreachable
even:
  store i64 %y, ptr %p
  ret i64 1
odd:
  ret i64 2
}
