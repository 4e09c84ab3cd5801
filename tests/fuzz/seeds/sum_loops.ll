define ptx_kernel void @f(ptr %to, ptr %from, i32 %n) {
entry:
  br label %rows
rows:
  %row = phi i32 [0, %entry], [%next_row, %row_done]
  %start = mul nsw i32 %row, %n
  br label %test
test:
  %i = phi i32 [0, %rows], [%next, %body]
  %sum = phi i64 [0, %rows], [%new_sum, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %row_done
body:
  %index = add nsw i32 %start, %i
  %p = getelementptr inbounds i8, ptr %from, i32 %index
  %x = load i8, ptr %p, align 1
  %y = lshr i8 %x, 1
  %wide = zext i8 %y to i64
  %new_sum = add i64 %sum, %wide
  %next = add nsw i32 %i, 1
  br label %test
row_done:
  %q = getelementptr inbounds i64, ptr %to, i32 %row
  store i64 %sum, ptr %q, align 8
  %next_row = add nuw i32 %row, 1
  %is_last = icmp eq i32 %next_row, 16
  br i1 %is_last, label %done, label %rows
done:
  ret void
}
