declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; expect @loop_variable slot=0 load=0
define i64 @loop_variable(i64 %x, i64 %y, ptr %p) {
entry:
  %s = alloca i64
  store i64 %y, ptr %s
  br label %top
top:
  %v = load i64, ptr %s
  %w = lshr i64 %v, 3
  store i64 %w, ptr %s
  %c = icmp ugt i64 %w, %x
  br i1 %c, label %top, label %end
end:
  %r = load i64, ptr %s
  ret i64 %r
}

; expect @narrow_reads slot=0 load=0
define i64 @narrow_reads(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  store i64 %x, ptr %s
  %q = getelementptr i8, ptr %s, i64 2
  %h = load i16, ptr %q
  %r = zext i16 %h to i64
  ret i64 %r
}

; expect @narrow_write slot=0 load=0
define i64 @narrow_write(i64 %x, i64 %y, ptr %p) {
  %s = alloca double
  %d = uitofp i64 %x to double
  store double %d, ptr %s
  %q = getelementptr i8, ptr %s, i64 5
  %b = trunc i64 %y to i8
  store i8 %b, ptr %q
  %r = load i64, ptr %s
  ret i64 %r
}

; expect @float_pair slot=0 load=0
define i64 @float_pair(i64 %x, i64 %y, ptr %p) {
  %s = alloca { float, float }
  %a = uitofp i64 %x to float
  %b = uitofp i64 %y to float
  store float %a, ptr %s
  %q = getelementptr i8, ptr %s, i64 4
  store float %b, ptr %q
  %v = load <2 x float>, ptr %s
  store <2 x float> %v, ptr %p
  ret i64 0
}

; expect @copies slot=0 memcpy=0 memset=0
define i64 @copies(i64 %x, i64 %y, ptr %p) {
  %a = alloca [3 x i64]
  %b = alloca [3 x i64]
  %byte = trunc i64 %y to i8
  call void @llvm.memset.p0.i64(ptr %a, i8 %byte, i64 24, i1 false)
  %q = getelementptr i8, ptr %a, i64 12
  %n = trunc i64 %x to i32
  store i32 %n, ptr %q
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %b, i64 24, i1 false)
  ret i64 0
}

; What is only copied stays in memory.
; expect @long_rest slot=1 load=0
define i64 @long_rest(i64 %x, i64 %y, ptr %p) {
  %s = alloca [12 x i64]
  call void @llvm.memset.p0.i64(ptr %s, i8 7, i64 96, i1 false)
  store i64 %x, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 96, i1 false)
  ret i64 0
}

; expect @aggregate_value slot=0 load=0
define i64 @aggregate_value(i64 %x, i64 %y, ptr %p) {
  %s = alloca { i32, i64 }
  %n = trunc i64 %x to i32
  store i32 %n, ptr %s
  %q = getelementptr i8, ptr %s, i64 8
  store i64 %y, ptr %q
  %v = load { i32, i64 }, ptr %s
  %r = extractvalue { i32, i64 } %v, 1
  ret i64 %r
}

; expect @scalable slot=0 load=0
define i64 @scalable(i64 %x, i64 %y, ptr %p) {
  %s = alloca <vscale x 2 x i64>
  %v = insertelement <vscale x 2 x i64> zeroinitializer, i64 %x, i64 1
  store <vscale x 2 x i64> %v, ptr %s
  %w = load <vscale x 2 x i64>, ptr %s
  %i = and i64 %y, 1
  %r = extractelement <vscale x 2 x i64> %w, i64 %i
  ret i64 %r
}

; expect @held_address slot=0
define i64 @held_address(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  %t = alloca ptr
  store ptr %s, ptr %t
  %q = load ptr, ptr %t
  store i64 %x, ptr %q
  %r = load i64, ptr %s
  ret i64 %r
}

; expect @volatile slot=1
define i64 @volatile(i64 %x, i64 %y, ptr %p) {
  %s = alloca i64
  store volatile i64 %x, ptr %s
  %r = load i64, ptr %s
  ret i64 %r
}
