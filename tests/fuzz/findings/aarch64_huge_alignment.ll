;ku
define double @f(ptr %p) {
  %r = load atomic double, ptr %p acquire, align 4294967296
  ret double %r
}
