;cb
define void @f(ptr %p, <4 x i32> %x, <4 x i1> %m) {
  call void @llvm.masked.store(<4 x i32> %x, ptr align 4294967296 %p, <4 x i1> %m)
  ret void
}
