; A million calls that would overflow the stack unless each is a jump: direct and indirect, in each convention, with
; results in registers and in memory, and with floats on the stack.

@steps = internal global [2 x ptr] [ptr @count, ptr @finish]

define internal fastcc { i64, double } @count(i64 %n, i64 %sum, double %x) noinline {
  %room = alloca [64 x i64]
  store volatile i64 %n, ptr %room
  %left = sub i64 %n, 1
  %more = add i64 %sum, %n
  %y = fadd double %x, 0.5
  %done = icmp eq i64 %left, 0
  %index = zext i1 %done to i64
  %slot = getelementptr ptr, ptr @steps, i64 %index
  %next = load volatile ptr, ptr %slot
  %r = musttail call fastcc { i64, double } %next(i64 %left, i64 %more, double %y)
  ret { i64, double } %r
}

define internal fastcc { i64, double } @finish(i64 %n, i64 %sum, double %x) noinline {
  %a = insertvalue { i64, double } poison, i64 %sum, 0
  %b = insertvalue { i64, double } %a, double %x, 1
  ret { i64, double } %b
}

define coldcc [20 x i64] @ping(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %go
stop:
  %a = insertvalue [20 x i64] zeroinitializer, i64 77, 19
  ret [20 x i64] %a
go:
  %r = musttail call coldcc [20 x i64] @pong(i64 %n)
  ret [20 x i64] %r
}

define coldcc [20 x i64] @pong(i64 %n) noinline {
  %left = sub i64 %n, 1
  %r = musttail call coldcc [20 x i64] @ping(i64 %left)
  ret [20 x i64] %r
}

define double @spin(i64 %n, double %a, double %b, double %c, double %d, double %e, double %f, double %g, double %h,
                    double %i, double %j) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %go
stop:
  %tens = fmul double %i, 10.0
  %both = fadd double %tens, %j
  ret double %both
go:
  %left = sub i64 %n, 1
  %next = load volatile ptr, ptr @spinner
  %r = musttail call double %next(i64 %left, double %b, double %c, double %d, double %e, double %f, double %g,
                                  double %h, double %i, double %j, double %a)
  ret double %r
}

@spinner = internal global ptr @spin

define i32 @main() {
  %pair = call fastcc { i64, double } @count(i64 1000000, i64 0, double 0.0)
  %sum = extractvalue { i64, double } %pair, 0
  %x = extractvalue { i64, double } %pair, 1
  %many = call coldcc [20 x i64] @ping(i64 1000000)
  %last = extractvalue [20 x i64] %many, 19
  %spun = call double @spin(i64 1000003, double 0.0, double 1.0, double 2.0, double 3.0, double 4.0, double 5.0,
                            double 6.0, double 7.0, double 8.0, double 9.0)
  %bad1 = icmp ne i64 %sum, 500000500000
  %bad2 = fcmp une double %x, 500000.0
  %bad3 = icmp ne i64 %last, 77
  %bad4 = fcmp une double %spun, 12.0
  %bad12 = or i1 %bad1, %bad2
  %bad34 = or i1 %bad3, %bad4
  %bad = or i1 %bad12, %bad34
  %status = zext i1 %bad to i32
  ret i32 %status
}
