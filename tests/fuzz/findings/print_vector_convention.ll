;cs
define riscv_vector_cc void @f() {
  ret void
}
