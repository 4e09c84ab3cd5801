;gd
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

@s0 = private thread_local(localexec) unnamed_addr constant <{ [1 x i8], [1055 x i8] }> <{ [1 x i8] c"\01", [1055 x i8] zeroinitializer }>, align 16
@s1 = private thread_local unnamed_addr constant <{ [1 x i8], [591 x i8] }> <{ [1 x i8] c"\01", [591 x i8] zeroinitializer }>, align 8

define x86_fp80 @s2(ptr %v1, i8 %v2, <3 x i1> %v3, float %v4) {
b1:
  %v39 = alloca [1 x i8], align 1
  %v80 = alloca [8 x i8], align 8
  %v5 = load <3 x i1>, ptr %v1, align 1
  %v7.a = call { <3 x i1>, <3 x i1> } @llvm.smul.with.overflow(<3 x i1> %v5, <3 x i1> zeroinitializer)
  %v7 = extractvalue { <3 x i1>, <3 x i1> } %v7.a, 1
  %v9 = call i7 @llvm.fptoui.sat(float 0x4000000000000000)
  %v10 = load i64, ptr %v1, align 8
  %v12 = call <3 x i1> @llvm.get.active.lane.mask(i64 %v10, i64 170)
  %v13 = load i64, ptr %v1, align 8
  %v15 = mul nsw i64 %v13, 16
  %v16 = getelementptr inbounds i8, ptr %v1, i64 %v15
  %v17 = load i48, ptr %v16, align 64
  %v18 = load i1, ptr %v1, align 1
  %v20 = load i48, ptr %v1, align 8
  %v21 = select i1 %v18, i48 215, i48 %v20
  %v22 = bitcast i48 %v17 to i48
  %v23 = load ptr, ptr %v1, align 8
  %v24 = load float, ptr %v1, align 4
  %v25 = load ptr, ptr %v1, align 8
  %v26 = call x86_fp80 %v25(ptr %v23, i8 %v2, <3 x i1> %v12, float %v24)
  %v27 = trunc i48 %v22 to i8
  %v28 = load ptr, ptr %v1, align 8
  %v30 = load float, ptr %v1, align 4
  %v32 = call x86_fp80 @s2(ptr %v28, i8 %v2, <3 x i1> poison, float %v30)
  %v33 = load i64, ptr %v1, align 8
  %v34 = alloca i8, i64 %v33, align 16
  store volatile ptr %v34, ptr %v1, align 8
  %v36 = load i1, ptr %v1, align 1
  br i1 %v36, label %b6, label %b2

b2:
  %v38 = fcmp ueq x86_fp80 %v32, %v32
  %v40 = load i1, ptr %v1, align 1
  store i1 %v40, ptr %v39, align 1
  %v42 = load <8 x half>, ptr %v1, align 16
  %v43 = load <8 x half>, ptr %v1, align 16
  %v44 = shufflevector <8 x half> %v42, <8 x half> %v43, <8 x i32> <i32 5, i32 5, i32 5, i32 5, i32 5, i32 5, i32 5, i32 5>
  %v47 = load float, ptr %v1, align 4
  %v48 = call x86_fp80 @s2(ptr inttoptr (i64 16 to ptr), i8 1, <3 x i1> %v7, float %v47)
  %v49 = load i64, ptr %v1, align 8
  %v50 = load ptr, ptr %v1, align 8
  %v51 = ptrtoint ptr %v50 to i64
  %v52 = load ptr, ptr %v1, align 8
  call void @llvm.memcpy(ptr align 1 %v34, ptr align 1 %v52, i64 %v51, i1 false)
  %v54 = load <3 x i16>, ptr %v1, align 8
  %v55 = load <3 x i16>, ptr %v1, align 8
  %v56 = load <3 x i16>, ptr %v1, align 8
  %v59.a = call <9 x i1> @llvm.vector.interleave3(<3 x i1> splat (i1 true), <3 x i1> splat (i1 true), <3 x i1> splat (i1 true))
  %v59.b = call <9 x i16> @llvm.vector.interleave3(<3 x i16> %v54, <3 x i16> %v55, <3 x i16> %v56)
  call void @llvm.masked.store(<9 x i16> %v59.b, ptr align 2 %v1, <9 x i1> %v59.a)
  store volatile i64 %v51, ptr %v1, align 8
  br i1 false, label %b6, label %b3

b3:
  %v63 = load i1, ptr %v1, align 1
  store i1 %v63, ptr %v39, align 1
  %v65 = select i1 false, ptr %v34, ptr %v1
  store volatile ptr %v65, ptr %v1, align 8
  switch i8 %v2, label %b6 [
    i8 3, label %b4
    i8 10, label %b4
  ]

b4:
  %v70 = load float, ptr %v1, align 4
  %v71 = call x86_fp80 @s2(ptr %v34, i8 %v27, <3 x i1> zeroinitializer, float %v70)
  %v72 = load i64, ptr %v1, align 8
  %v73 = load i64, ptr %v1, align 8
  %v74 = call <3 x i1> @llvm.get.active.lane.mask(i64 %v72, i64 %v73)
  %v75 = lshr <3 x i1> %v12, %v7
  %v76 = call <3 x i1> @llvm.sadd.sat(<3 x i1> %v12, <3 x i1> zeroinitializer)
  store volatile <3 x i1> %v76, ptr %v1, align 1
  %v78 = load i1, ptr %v1, align 1
  br i1 %v78, label %b2, label %b5

b5:
  store ptr %v34, ptr %v80, align 8
  %v84 = call x86_fp80 @s2(ptr inttoptr (i64 -1 to ptr), i8 116, <3 x i1> %v3, float %v4)
  store volatile x86_fp80 %v84, ptr %v1, align 16
  %v88 = load i32, ptr %v1, align 4
  switch i32 %v88, label %b6 [
    i32 0, label %b4
    i32 5, label %b3
  ]

b6:
  %v90 = load x86_fp80, ptr %v1, align 16
  %v91 = call nnan nsz contract afn x86_fp80 @llvm.maxnum(x86_fp80 %v90, x86_fp80 %v26)
  %v92 = load i1, ptr %v1, align 1
  %v93 = load i8, ptr %v1, align 1
  %v94 = select i1 %v92, i8 %v27, i8 %v93
  %v96 = call x86_fp80 @s2(ptr %v34, i8 %v2, <3 x i1> %v12, float 0x4059C00000000000)
  %v97 = load i64, ptr %v1, align 8
  %v98 = atomicrmw xchg ptr %v34, i64 %v97 seq_cst, align 8
  %v99 = call ptr @llvm.threadlocal.address(ptr @s1)
  store i64 %v98, ptr %v99, align 8
  store volatile i64 %v98, ptr %v1, align 8
  ret x86_fp80 %v96
}
