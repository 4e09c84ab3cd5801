/* The rows of instructions.h for SSE2, SSE4 and AVX2 vectors. Those for rising lane widths follow one another. */
#pragma once

/* clang-format off */
#define X86_PACKED(X, id, name, map, opcode) X(id, name, RVM, 0x66, map, opcode, 0, VECTOR, VECTOR, SSE)

/* For float, then for double. */
#define X86_PACKED_FLOAT(X, id, name, form, opcode, traits) \
    X(id##PS, name "ps", form, 0,    1, opcode, 0, VECTOR, VECTOR, SSE | (traits)) \
    X(id##PD, name "pd", form, 0x66, 1, opcode, 0, VECTOR, VECTOR, SSE | (traits))

/* By an immediate, then by the low word of a register. */
#define X86_PACKED_SHIFT(X, id, name, opcode, digit, opcode_by_register) \
    X(id##_IMM, name, VM,  0x66, 1, opcode, digit, VECTOR, VECTOR, SSE | IMM8 | REGISTER_ONLY) \
    X(id,       name, RVM, 0x66, 1, opcode_by_register, 0, VECTOR, XMM, SSE)

/* From bytes to 16, 32 and 64 bits, from 16 to 32 and 64, and from 32 to 64. */
#define X86_EXTENSIONS(X, id, name, opcode) \
    X(id##BW, name "bw", RM, 0x66, 2, (opcode) + 0, 0, VECTOR, XMM, SSE) \
    X(id##BD, name "bd", RM, 0x66, 2, (opcode) + 1, 0, VECTOR, XMM, SSE) \
    X(id##BQ, name "bq", RM, 0x66, 2, (opcode) + 2, 0, VECTOR, XMM, SSE) \
    X(id##WD, name "wd", RM, 0x66, 2, (opcode) + 3, 0, VECTOR, XMM, SSE) \
    X(id##WQ, name "wq", RM, 0x66, 2, (opcode) + 4, 0, VECTOR, XMM, SSE) \
    X(id##DQ, name "dq", RM, 0x66, 2, (opcode) + 5, 0, VECTOR, XMM, SSE)

#define X86_VECTOR_INSTRUCTIONS(X) \
    X86_PACKED(X, PADDB, "paddb", 1, 0xfc)     X86_PACKED(X, PADDW, "paddw", 1, 0xfd) \
    X86_PACKED(X, PADDD, "paddd", 1, 0xfe)     X86_PACKED(X, PADDQ, "paddq", 1, 0xd4) \
    X86_PACKED(X, PSUBB, "psubb", 1, 0xf8)     X86_PACKED(X, PSUBW, "psubw", 1, 0xf9) \
    X86_PACKED(X, PSUBD, "psubd", 1, 0xfa)     X86_PACKED(X, PSUBQ, "psubq", 1, 0xfb) \
    X86_PACKED(X, PADDSB, "paddsb", 1, 0xec)   X86_PACKED(X, PADDSW, "paddsw", 1, 0xed) \
    X86_PACKED(X, PADDUSB, "paddusb", 1, 0xdc) X86_PACKED(X, PADDUSW, "paddusw", 1, 0xdd) \
    X86_PACKED(X, PSUBSB, "psubsb", 1, 0xe8)   X86_PACKED(X, PSUBSW, "psubsw", 1, 0xe9) \
    X86_PACKED(X, PSUBUSB, "psubusb", 1, 0xd8) X86_PACKED(X, PSUBUSW, "psubusw", 1, 0xd9) \
    X86_PACKED(X, PMULLW, "pmullw", 1, 0xd5)   X86_PACKED(X, PMULLD, "pmulld", 2, 0x40) \
    X86_PACKED(X, PMULHW, "pmulhw", 1, 0xe5)   X86_PACKED(X, PMULHUW, "pmulhuw", 1, 0xe4) \
    X86_PACKED(X, PMULUDQ, "pmuludq", 1, 0xf4) X86_PACKED(X, PMULDQ, "pmuldq", 2, 0x28) \
    X86_PACKED(X, PMADDWD, "pmaddwd", 1, 0xf5) \
    X86_PACKED(X, PMINSB, "pminsb", 2, 0x38)   X86_PACKED(X, PMINSW, "pminsw", 1, 0xea) \
    X86_PACKED(X, PMINSD, "pminsd", 2, 0x39) \
    X86_PACKED(X, PMAXSB, "pmaxsb", 2, 0x3c)   X86_PACKED(X, PMAXSW, "pmaxsw", 1, 0xee) \
    X86_PACKED(X, PMAXSD, "pmaxsd", 2, 0x3d) \
    X86_PACKED(X, PMINUB, "pminub", 1, 0xda)   X86_PACKED(X, PMINUW, "pminuw", 2, 0x3a) \
    X86_PACKED(X, PMINUD, "pminud", 2, 0x3b) \
    X86_PACKED(X, PMAXUB, "pmaxub", 1, 0xde)   X86_PACKED(X, PMAXUW, "pmaxuw", 2, 0x3e) \
    X86_PACKED(X, PMAXUD, "pmaxud", 2, 0x3f) \
    X86_PACKED(X, PCMPEQB, "pcmpeqb", 1, 0x74) X86_PACKED(X, PCMPEQW, "pcmpeqw", 1, 0x75) \
    X86_PACKED(X, PCMPEQD, "pcmpeqd", 1, 0x76) X86_PACKED(X, PCMPEQQ, "pcmpeqq", 2, 0x29) \
    X86_PACKED(X, PCMPGTB, "pcmpgtb", 1, 0x64) X86_PACKED(X, PCMPGTW, "pcmpgtw", 1, 0x65) \
    X86_PACKED(X, PCMPGTD, "pcmpgtd", 1, 0x66) X86_PACKED(X, PCMPGTQ, "pcmpgtq", 2, 0x37) \
    X86_PACKED(X, PAND, "pand", 1, 0xdb)       X86_PACKED(X, PANDN, "pandn", 1, 0xdf) \
    X86_PACKED(X, POR, "por", 1, 0xeb)         X86_PACKED(X, PXOR, "pxor", 1, 0xef) \
    X86_PACKED(X, PUNPCKLBW, "punpcklbw", 1, 0x60) X86_PACKED(X, PUNPCKLWD, "punpcklwd", 1, 0x61) \
    X86_PACKED(X, PUNPCKLDQ, "punpckldq", 1, 0x62) X86_PACKED(X, PUNPCKLQDQ, "punpcklqdq", 1, 0x6c) \
    X86_PACKED(X, PUNPCKHBW, "punpckhbw", 1, 0x68) X86_PACKED(X, PUNPCKHWD, "punpckhwd", 1, 0x69) \
    X86_PACKED(X, PUNPCKHDQ, "punpckhdq", 1, 0x6a) X86_PACKED(X, PUNPCKHQDQ, "punpckhqdq", 1, 0x6d) \
    X86_PACKED(X, PACKSSWB, "packsswb", 1, 0x63)   X86_PACKED(X, PACKSSDW, "packssdw", 1, 0x6b) \
    X86_PACKED(X, PACKUSWB, "packuswb", 1, 0x67)   X86_PACKED(X, PACKUSDW, "packusdw", 2, 0x2b) \
    X86_PACKED(X, PSHUFB, "pshufb", 2, 0x00) \
    X86_PACKED_SHIFT(X, PSLLW, "psllw", 0x71, 6, 0xf1) \
    X86_PACKED_SHIFT(X, PSLLD, "pslld", 0x72, 6, 0xf2) \
    X86_PACKED_SHIFT(X, PSLLQ, "psllq", 0x73, 6, 0xf3) \
    X86_PACKED_SHIFT(X, PSRLW, "psrlw", 0x71, 2, 0xd1) \
    X86_PACKED_SHIFT(X, PSRLD, "psrld", 0x72, 2, 0xd2) \
    X86_PACKED_SHIFT(X, PSRLQ, "psrlq", 0x73, 2, 0xd3) \
    X86_PACKED_SHIFT(X, PSRAW, "psraw", 0x71, 4, 0xe1) \
    X86_PACKED_SHIFT(X, PSRAD, "psrad", 0x72, 4, 0xe2) \
    X86_EXTENSIONS(X, PMOVSX, "pmovsx", 0x20) \
    X86_EXTENSIONS(X, PMOVZX, "pmovzx", 0x30) \
    X86_PACKED_FLOAT(X, ADD,  "add",  RVM, 0x58, 0) \
    X86_PACKED_FLOAT(X, MUL,  "mul",  RVM, 0x59, 0) \
    X86_PACKED_FLOAT(X, SUB,  "sub",  RVM, 0x5c, 0) \
    X86_PACKED_FLOAT(X, MIN,  "min",  RVM, 0x5d, 0) \
    X86_PACKED_FLOAT(X, DIV,  "div",  RVM, 0x5e, 0) \
    X86_PACKED_FLOAT(X, MAX,  "max",  RVM, 0x5f, 0) \
    X86_PACKED_FLOAT(X, SQRT, "sqrt", RM,  0x51, 0) \
    X86_PACKED_FLOAT(X, CMP,  "cmp",  RVM, 0xc2, IMM8) \
    X86_PACKED_FLOAT(X, SHUF, "shuf", RVM, 0xc6, IMM8) \
    X(PSLLDQ,      "pslldq",       VM,    0x66, 1, 0x73, 7, VECTOR, VECTOR, SSE | IMM8 | REGISTER_ONLY) \
    X(PSRLDQ,      "psrldq",       VM,    0x66, 1, 0x73, 3, VECTOR, VECTOR, SSE | IMM8 | REGISTER_ONLY) \
    X(PSLLVD,      "vpsllvd",      RVM,   0x66, 2, 0x47, 0, VECTOR, VECTOR, VEX) \
    X(PSLLVQ,      "vpsllvq",      RVM,   0x66, 2, 0x47, 0, VECTOR, VECTOR, VEX | WIDE) \
    X(PSRLVD,      "vpsrlvd",      RVM,   0x66, 2, 0x45, 0, VECTOR, VECTOR, VEX) \
    X(PSRLVQ,      "vpsrlvq",      RVM,   0x66, 2, 0x45, 0, VECTOR, VECTOR, VEX | WIDE) \
    X(PSRAVD,      "vpsravd",      RVM,   0x66, 2, 0x46, 0, VECTOR, VECTOR, VEX) \
    X(PABSB,       "pabsb",        RM,    0x66, 2, 0x1c, 0, VECTOR, VECTOR, SSE) \
    X(PABSW,       "pabsw",        RM,    0x66, 2, 0x1d, 0, VECTOR, VECTOR, SSE) \
    X(PABSD,       "pabsd",        RM,    0x66, 2, 0x1e, 0, VECTOR, VECTOR, SSE) \
    X(FMADDPS,     "vfmadd231ps",  FUSED, 0x66, 2, 0xb8, 0, VECTOR, VECTOR, VEX) \
    X(FMADDPD,     "vfmadd231pd",  FUSED, 0x66, 2, 0xb8, 0, VECTOR, VECTOR, VEX | WIDE) \
    X(FMSUBPS,     "vfmsub231ps",  FUSED, 0x66, 2, 0xba, 0, VECTOR, VECTOR, VEX) \
    X(FMSUBPD,     "vfmsub231pd",  FUSED, 0x66, 2, 0xba, 0, VECTOR, VECTOR, VEX | WIDE) \
    X(FNMADDPS,    "vfnmadd231ps", FUSED, 0x66, 2, 0xbc, 0, VECTOR, VECTOR, VEX) \
    X(FNMADDPD,    "vfnmadd231pd", FUSED, 0x66, 2, 0xbc, 0, VECTOR, VECTOR, VEX | WIDE) \
    X(ROUNDPS,     "roundps",      RM,    0x66, 3, 0x08, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(ROUNDPD,     "roundpd",      RM,    0x66, 3, 0x09, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(CVTDQ2PS,    "cvtdq2ps",     RM,    0,    1, 0x5b, 0, VECTOR, VECTOR, SSE) \
    X(CVTTPS2DQ,   "cvttps2dq",    RM,    0xf3, 1, 0x5b, 0, VECTOR, VECTOR, SSE) \
    X(CVTDQ2PD,    "cvtdq2pd",     RM,    0xf3, 1, 0xe6, 0, VECTOR, XMM,    SSE) \
    X(CVTPS2PD,    "cvtps2pd",     RM,    0,    1, 0x5a, 0, VECTOR, XMM,    SSE) \
    X(CVTTPD2DQ,   "cvttpd2dq",    RM,    0x66, 1, 0xe6, 0, XMM,    VECTOR, SSE | REGISTER_ONLY) \
    X(CVTPD2PS,    "cvtpd2ps",     RM,    0x66, 1, 0x5a, 0, XMM,    VECTOR, SSE | REGISTER_ONLY) \
    X(PSHUFD,      "pshufd",       RM,    0x66, 1, 0x70, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(PSHUFLW,     "pshuflw",      RM,    0xf2, 1, 0x70, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(PSHUFHW,     "pshufhw",      RM,    0xf3, 1, 0x70, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(PALIGNR,     "palignr",      RVM,   0x66, 3, 0x0f, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(MERGE_SS,    "movss",        RVM,   0xf3, 1, 0x10, 0, XMM,    XMM,    SSE | REGISTER_ONLY) \
    X(MERGE_SD,    "movsd",        RVM,   0xf2, 1, 0x10, 0, XMM,    XMM,    SSE | REGISTER_ONLY) \
    X(BLENDPS,     "blendps",      RVM,   0x66, 3, 0x0c, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(PBLENDW,     "pblendw",      RVM,   0x66, 3, 0x0e, 0, VECTOR, VECTOR, SSE | IMM8) \
    X(PBLENDVB,    "vpblendvb",    RVM,   0x66, 3, 0x4c, 0, VECTOR, VECTOR, VEX | IS4) \
    X(BLENDVPS,    "vblendvps",    RVM,   0x66, 3, 0x4a, 0, VECTOR, VECTOR, VEX | IS4) \
    X(PBROADCASTB, "vpbroadcastb", RM,    0x66, 2, 0x78, 0, VECTOR, XMM,    VEX) \
    X(PBROADCASTW, "vpbroadcastw", RM,    0x66, 2, 0x79, 0, VECTOR, XMM,    VEX) \
    X(PBROADCASTD, "vpbroadcastd", RM,    0x66, 2, 0x58, 0, VECTOR, XMM,    VEX) \
    X(PBROADCASTQ, "vpbroadcastq", RM,    0x66, 2, 0x59, 0, VECTOR, XMM,    VEX) \
    X(PERMD,       "vpermd",       RVM,   0x66, 2, 0x36, 0, VECTOR, VECTOR, VEX | ONLY_256) \
    X(PERMQ,       "vpermq",       RM,    0x66, 3, 0x00, 0, VECTOR, VECTOR, VEX | ONLY_256 | WIDE | IMM8) \
    X(PERM2F128,   "vperm2f128",   RVM,   0x66, 3, 0x06, 0, VECTOR, VECTOR, VEX | ONLY_256 | IMM8) \
    X(INSERTF128,  "vinsertf128",  RVM,   0x66, 3, 0x18, 0, VECTOR, XMM,    VEX | ONLY_256 | IMM8) \
    X(EXTRACTF128, "vextractf128", MR,    0x66, 3, 0x19, 0, VECTOR, XMM,    VEX | ONLY_256 | IMM8) \
    X(PINSRB,      "pinsrb",       RVM,   0x66, 3, 0x20, 0, XMM,    W32,    SSE | IMM8) \
    X(PINSRD,      "pinsrd",       RVM,   0x66, 3, 0x22, 0, XMM,    W32,    SSE | IMM8) \
    X(PINSRQ,      "pinsrq",       RVM,   0x66, 3, 0x22, 0, XMM,    W64,    SSE | IMM8 | WIDE) \
    X(INSERTPS,    "insertps",     RVM,   0x66, 3, 0x21, 0, XMM,    XMM,    SSE | IMM8) \
    X(PEXTRB,      "pextrb",       MR,    0x66, 3, 0x14, 0, XMM,    W32,    SSE | IMM8) \
    X(PEXTRD,      "pextrd",       MR,    0x66, 3, 0x16, 0, XMM,    W32,    SSE | IMM8) \
    X(PEXTRQ,      "pextrq",       MR,    0x66, 3, 0x16, 0, XMM,    W64,    SSE | IMM8 | WIDE) \
    X(PMOVMSKB,    "pmovmskb",     RM,    0x66, 1, 0xd7, 0, W32,    VECTOR, SSE | REGISTER_ONLY) \
    X(MOVMSKPS,    "movmskps",     RM,    0,    1, 0x50, 0, W32,    VECTOR, SSE | REGISTER_ONLY) \
    X(MOVMSKPD,    "movmskpd",     RM,    0x66, 1, 0x50, 0, W32,    VECTOR, SSE | REGISTER_ONLY) \
    X(MASKED_LOAD,  "vmaskmovps",  RVM,   0x66, 2, 0x2c, 0, VECTOR, VECTOR, VEX | MEMORY_ONLY) \
    X(MASKED_STORE, "vmaskmovps",  MVR,   0x66, 2, 0x2e, 0, VECTOR, VECTOR, VEX | MEMORY_ONLY) \
    X(VZEROUPPER,  "vzeroupper",   BARE,  0,    1, 0x77, 0, SIZED,  SIZED,  VEX)
/* clang-format on */
