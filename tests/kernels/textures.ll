; Texture fetches with float and integer coordinates. The lines that start with `;host` are for the host alone.
target triple = "nvptx64-nvidia-cuda"

; launch: fetch 1 24 f32[256]=-9..9 f32[96]
define ptx_kernel void @fetch(i64 %texture, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %column = urem i32 %thread, 5
  %t = uitofp i32 %thread to float
  %x = uitofp i32 %column to float
  %y = fmul float %t, 0.1875
  %line = call {float, float, float, float} @llvm.nvvm.tex.unified.1d.v4f32.s32(i64 %texture, i32 %column)
  %plane = call {float, float, float, float} @llvm.nvvm.tex.unified.2d.v4f32.f32(i64 %texture, float %x, float %y)
  %space = call {i32, i32, i32, i32} @llvm.nvvm.tex.unified.3d.v4u32.f32(i64 %texture, float %y, float 1.5, float %x)
  %a = extractvalue {float, float, float, float} %line, 1
  %b = extractvalue {float, float, float, float} %plane, 0
  %c = extractvalue {float, float, float, float} %plane, 3
  %d = extractvalue {i32, i32, i32, i32} %space, 2
  %to_a = getelementptr [4 x float], ptr %out, i32 %thread, i32 0
  %to_b = getelementptr float, ptr %to_a, i32 1
  %to_c = getelementptr float, ptr %to_a, i32 2
  %to_d = getelementptr float, ptr %to_a, i32 3
  store float %a, ptr %to_a
  store float %b, ptr %to_b
  store float %c, ptr %to_c
  store i32 %d, ptr %to_d
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

;host declare ptr @host.nvvm.texel(i64, float, float, float)
;host define {float, float, float, float} @host.nvvm.tex.unified.1d.v4f32.s32(i64 %texture, i32 %column) {
;host   %x = sitofp i32 %column to float
;host   %texel = call {float, float, float, float} @host.nvvm.tex.unified.2d.v4f32.f32(i64 %texture, float %x, float 0.0)
;host   ret {float, float, float, float} %texel
;host }
;host define {float, float, float, float} @host.nvvm.tex.unified.2d.v4f32.f32(i64 %texture, float %x, float %y) {
;host   %at = call ptr @host.nvvm.texel(i64 %texture, float %x, float %y, float 0.0)
;host   %texel = load {float, float, float, float}, ptr %at
;host   ret {float, float, float, float} %texel
;host }
;host define {i32, i32, i32, i32} @host.nvvm.tex.unified.3d.v4u32.f32(i64 %texture, float %x, float %y, float %z) {
;host   %at = call ptr @host.nvvm.texel(i64 %texture, float %x, float %y, float %z)
;host   %texel = load {i32, i32, i32, i32}, ptr %at
;host   ret {i32, i32, i32, i32} %texel
;host }
