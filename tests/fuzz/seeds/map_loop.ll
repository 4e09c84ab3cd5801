define ptx_kernel void @f(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %twice = mul nsw i64 %i, 2
  %p = getelementptr inbounds i16, ptr %from, i64 %twice
  %q = getelementptr inbounds i16, ptr %p, i64 1
  %x = load i16, ptr %p, align 2
  %y = load i16, ptr %q, align 2
  %is_less = icmp slt i16 %x, %y
  br i1 %is_less, label %then, label %latch
then:
  %wide = sext i16 %x to i32
  %z = mul nsw i32 %wide, 3
  %real = sitofp i32 %z to float
  %r = getelementptr inbounds float, ptr %to, i64 %i
  store float %real, ptr %r, align 4
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
