;cb
define void @f(ptr %p) {
  store {i8, i32} zeroinitializer, ptr %p
  ret void
}
