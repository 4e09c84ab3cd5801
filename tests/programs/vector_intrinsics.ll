; Vector intrinsics that become a call or an address for each lane, and an atomic update that names no alignment.
@numbers = internal global <4 x float> <float 1.5, float -2.5, float 8.0, float 0.75>
@chosen = internal global <4 x i8> <i8 0, i8 1, i8 0, i8 1>
@packed = internal global [4 x i32] [i32 -1, i32 -1, i32 -1, i32 -1]
@wide = internal global i128 0, align 16

define internal i32 @differs(<4 x i32> %x, <4 x i32> %y, i32 %bit) {
  %lanes = icmp ne <4 x i32> %x, %y
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %lanes)
  %status = select i1 %any, i32 %bit, i32 0
  ret i32 %status
}

define i32 @main() {
  %x = load volatile <4 x float>, ptr @numbers
  %squares = call <4 x float> @llvm.powi.v4f32.i32(<4 x float> %x, i32 2)
  %scaled = call <4 x float> @llvm.ldexp.v4f32.v4i32(<4 x float> %squares, <4 x i32> <i32 2, i32 1, i32 -1, i32 4>)
  %whole = call <4 x i32> @llvm.lrint.v4i32.v4f32(<4 x float> %scaled)
  %a = call i32 @differs(<4 x i32> %whole, <4 x i32> <i32 9, i32 12, i32 32, i32 9>, i32 1)

  %parts = call { <4 x float>, <4 x i32> } @llvm.frexp.v4f32.v4i32(<4 x float> %x)
  %exponents = extractvalue { <4 x float>, <4 x i32> } %parts, 1
  %b = call i32 @differs(<4 x i32> %exponents, <4 x i32> <i32 1, i32 2, i32 4, i32 0>, i32 2)

  %bytes = load volatile <4 x i8>, ptr @chosen
  %mask = trunc <4 x i8> %bytes to <4 x i1>
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %whole, ptr align 4 @packed, <4 x i1> %mask)
  %stored = load <4 x i32>, ptr @packed, align 4
  %c = call i32 @differs(<4 x i32> %stored, <4 x i32> <i32 12, i32 9, i32 -1, i32 -1>, i32 4)
  %spread = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @packed, <4 x i1> %mask, <4 x i32> splat (i32 7))
  %d = call i32 @differs(<4 x i32> %spread, <4 x i32> <i32 7, i32 12, i32 7, i32 9>, i32 8)

  %old = atomicrmw add ptr @wide, i128 1 seq_cst
  %e = trunc i128 %old to i32

  %ab = or i32 %a, %b
  %cd = or i32 %c, %d
  %abcd = or i32 %ab, %cd
  %status = or i32 %abcd, %e
  ret i32 %status
}
