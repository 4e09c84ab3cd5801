;cs
define void @f(ptr %p, <2 x i128> %x) {
  %y = call <4 x i128> @llvm.vector.insert(<4 x i128> poison, <2 x i128> %x, i64 2)
  store <4 x i128> %y, ptr %p
  ret void
}
