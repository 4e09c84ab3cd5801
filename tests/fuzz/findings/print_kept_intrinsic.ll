;es
define ptx_kernel void @f(ptr %p, float %x) {
  %y = call float @llvm.nvvm.add.rz.f(float %x, float %x)
  store float %y, ptr %p
  ret void
}
