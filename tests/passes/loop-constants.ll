; expect @stays_one store=0
define i64 @stays_one(i64 %x, i64 %y, ptr %p) {
entry:
  br label %top
top:
  %i = phi i64 [ %x, %entry ], [ %j, %next ]
  %k = phi i64 [ 1, %entry ], [ %l, %next ]
  %odd = icmp ne i64 %k, 1
  br i1 %odd, label %never, label %next
never:
  store i64 %i, ptr %p
  br label %next
next:
  %l = phi i64 [ %k, %top ], [ 2, %never ]
  %j = lshr i64 %i, 1
  %c = icmp ne i64 %j, 0
  br i1 %c, label %top, label %end
end:
  ret i64 %l
}
