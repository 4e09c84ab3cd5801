; expect @table switch=0 load=1
define i64 @table(i64 %x, i64 %y, ptr %p) {
entry:
  switch i64 %x, label %end [ i64 -1, label %c0 i64 0, label %c1 i64 1, label %c2 i64 3, label %c3 i64 4, label %c4 ]
c0:
  br label %end
c1:
  br label %end
c2:
  br label %end
c3:
  br label %end
c4:
  br label %end
end:
  %r = phi i64 [ 77, %entry ], [ 9, %c0 ], [ 4, %c1 ], [ 30, %c2 ], [ 1, %c3 ], [ 8, %c4 ]
  ret i64 %r
}

; expect @linear switch=0 load=0
define i64 @linear(i64 %x, i64 %y, ptr %p) {
entry:
  switch i64 %x, label %end [ i64 2, label %c0 i64 3, label %c1 i64 4, label %c2 i64 5, label %c3 ]
c0:
  br label %end
c1:
  br label %end
c2:
  br label %end
c3:
  br label %end
end:
  %r = phi i64 [ 77, %entry ], [ 10, %c0 ], [ 13, %c1 ], [ 16, %c2 ], [ 19, %c3 ]
  ret i64 %r
}

; expect @sparse switch=1
define i64 @sparse(i64 %x, i64 %y, ptr %p) {
entry:
  switch i64 %x, label %end [ i64 1, label %c0 i64 7, label %c1 i64 100, label %c2 i64 900, label %c3 ]
c0:
  br label %end
c1:
  br label %end
c2:
  br label %end
c3:
  br label %end
end:
  %r = phi i64 [ 77, %entry ], [ 9, %c0 ], [ 4, %c1 ], [ 30, %c2 ], [ 1, %c3 ]
  ret i64 %r
}
