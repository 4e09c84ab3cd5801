declare double @sqrt(double)

; expect @root sqrt=1 call=1 branch=1
define i64 @root(i64 %x, i64 %y, ptr %p) {
  %d = sitofp i64 %x to double
  %s = call double @sqrt(double %d)
  %c = fcmp ogt double %s, 2.0
  %r = zext i1 %c to i64
  ret i64 %r
}
