@table = constant [2 x i64] [i64 11, i64 22]
@text = constant [4 x i8] c"abc\00"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @labs(i64)

define void @bump(ptr %p) noinline optnone {
  %v = load i64, ptr %p
  %w = add i64 %v, 3
  store i64 %w, ptr %p
  ret void
}

; expect @numbers_values mul=1
define i64 @numbers_values(i64 %x, i64 %y, ptr %p) {
  %a = mul i64 %x, %y
  %b = mul i64 %y, %x
  store i64 %a, ptr %p
  ret i64 %b
}

; expect @through_join load=0
define i64 @through_join(i64 %x, i64 %y, ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %c = icmp ult i64 %x, %y
  br i1 %c, label %a, label %b
a:
  store i64 %x, ptr %p
  store i64 1, ptr %q
  br label %end
b:
  store i64 %y, ptr %p
  br label %end
end:
  %r = load i64, ptr %p
  ret i64 %r
}

; expect @past_other_type load=0
define i64 @past_other_type(i64 %x, i64 %y, ptr %p) {
  %i = and i64 %y, 7
  %j = add i64 %i, 2
  %q = getelementptr float, ptr %p, i64 %j
  store i64 %x, ptr %p, !tbaa !4
  store float 1.0, ptr %q, !tbaa !5
  %r = load i64, ptr %p, !tbaa !4
  ret i64 %r
}

; expect @not_past_unknown load=1
define i64 @not_past_unknown(i64 %x, i64 %y, ptr %p) {
  %i = and i64 %y, 7
  %q = getelementptr i8, ptr %p, i64 %i
  store i64 %x, ptr %p, !tbaa !4
  store i8 1, ptr %q, !tbaa !6
  %r = load i64, ptr %p, !tbaa !4
  ret i64 %r
}

; expect @not_past_call load=1
define i64 @not_past_call(i64 %x, i64 %y, ptr %p) {
  store i64 %x, ptr %p
  call void @bump(ptr %p)
  %r = load i64, ptr %p
  ret i64 %r
}

; expect @after_fill load=0
define i64 @after_fill(i64 %x, i64 %y, ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 64, i1 false)
  %r = load i64, ptr %p
  ret i64 %r
}

; expect @constant_table load=0
define i64 @constant_table(i64 %x, i64 %y, ptr %p) {
  %r = load i64, ptr getelementptr (i8, ptr @table, i64 8)
  ret i64 %r
}

; expect @known_condition icmp=1
define i64 @known_condition(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, 4
  br i1 %c, label %small, label %end
small:
  %d = icmp slt i64 %x, 9
  br i1 %d, label %a, label %end
a:
  store i64 %y, ptr %p
  br label %end
end:
  ret i64 0
}

; expect @library call=0
define i64 @library(i64 %x, i64 %y, ptr %p) {
  %n = call i64 @strlen(ptr @text)
  %o = call i32 @memcmp(ptr @text, ptr @table, i64 0)
  %w = sext i32 %o to i64
  %h = ashr i64 %x, 1
  %a = call i64 @labs(i64 %h)
  %s = add i64 %n, %w
  %r = add i64 %s, %a
  ret i64 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"long", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}

; expect @chooses_by_masks smin=1 abs=1 xor=0
define i64 @chooses_by_masks(i64 %x, i64 %y, ptr %p) {
  %a = bitcast i64 %x to <4 x i16>
  %b = bitcast i64 %y to <4 x i16>
  %less = icmp slt <4 x i16> %a, %b
  %mask = sext <4 x i1> %less to <4 x i16>
  %other = xor <4 x i16> %mask, splat (i16 -1)
  %from_a = and <4 x i16> %mask, %a
  %from_b = and <4 x i16> %other, %b
  %least = or <4 x i16> %from_a, %from_b
  %sign = ashr <4 x i16> %least, splat (i16 15)
  %no_sign = xor <4 x i16> %sign, splat (i16 -1)
  %negated = sub <4 x i16> zeroinitializer, %least
  %flipped = and <4 x i16> %sign, %negated
  %kept = and <4 x i16> %no_sign, %least
  %size = or <4 x i16> %flipped, %kept
  %r = bitcast <4 x i16> %size to i64
  ret i64 %r
}
