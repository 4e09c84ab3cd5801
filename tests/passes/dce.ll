; expect @dead_cycle mul=0
define i64 @dead_cycle(i64 %x, i64 %y, ptr %p) {
entry:
  br label %top
top:
  %i = phi i64 [ %x, %entry ], [ %j, %top ]
  %d = phi i64 [ 1, %entry ], [ %e, %top ]
  %e = mul i64 %d, %y
  %j = lshr i64 %i, 1
  store volatile i64 %j, ptr %p
  %c = icmp ne i64 %j, 0
  br i1 %c, label %top, label %end
end:
  ret i64 0
}
