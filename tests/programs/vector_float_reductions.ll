; A float sum, minimum and maximum whose flags let the vectorizer reorder them. The values are whole, so any order gives
; the same: element i is (37 * (i + 1) mod 101) - 50.

@values = internal global [200 x float] zeroinitializer

define internal float @mix(i64 %count) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.5, %entry ], [ %new_sum, %loop ]
  %least = phi float [ 7.0, %entry ], [ %new_least, %loop ]
  %most = phi float [ -60.0, %entry ], [ %new_most, %loop ]
  %place = getelementptr inbounds float, ptr @values, i64 %i
  %x = load float, ptr %place
  %new_sum = fadd reassoc float %sum, %x
  %is_less = fcmp nnan nsz olt float %x, %least
  %new_least = select nnan nsz i1 %is_less, float %x, float %least
  %stays = fcmp nnan nsz ole float %x, %most
  %new_most = select nnan nsz i1 %stays, float %most, float %x
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  %high = fmul float %new_most, 16384.0
  %middle = fmul float %new_least, 128.0
  %both = fadd float %high, %middle
  %all = fadd float %both, %new_sum
  ret float %all
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %checked ]
  %sum = phi i64 [ 0, %entry ], [ %new_sum, %checked ]
  %least = phi i64 [ 7, %entry ], [ %new_least, %checked ]
  %most = phi i64 [ -60, %entry ], [ %new_most, %checked ]
  %next = add i64 %i, 1
  %product = mul i64 %next, 37
  %rest = urem i64 %product, 101
  %x = sub i64 %rest, 50
  %real = sitofp i64 %x to float
  %place = getelementptr inbounds float, ptr @values, i64 %i
  store float %real, ptr %place
  %new_sum = add i64 %sum, %x
  %new_least = call i64 @llvm.smin.i64(i64 %least, i64 %x)
  %new_most = call i64 @llvm.smax.i64(i64 %most, i64 %x)
  %high = mul i64 %new_most, 16384
  %middle = mul i64 %new_least, 128
  %both = add i64 %high, %middle
  %all = add i64 %both, %new_sum
  %whole = sitofp i64 %all to float
  %wanted = fadd float %whole, 0.5
  %got = call float @mix(i64 %next)
  %is_right = fcmp oeq float %got, %wanted
  br i1 %is_right, label %checked, label %wrong
checked:
  %again = icmp ult i64 %next, 200
  br i1 %again, label %loop, label %right
right:
  ret i32 0
wrong:
  ret i32 1
}

declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
