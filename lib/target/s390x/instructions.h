/* The instructions: X(id, mnemonic, bits, form, bytes read, next).
 *
 * `bits` is the instruction with every field zero, and the form (forms.h) lists the fields. `next` is the row that does
 * the same under other conditions: three addresses lead to two, a register to memory, and a 12-bit displacement to one
 * of 20. So selection names the first of `ark`, `ar`, `a` and `ay`, and emission walks as far as it has to. The bytes
 * read tell where in its spill slot a value lies. */
#pragma once

#include "mir/mir.h"
#include "target/s390x/forms.h"

/* clang-format off */
#define S390_INSTRUCTIONS(X) \
    /* Moves, loads and stores. Those before `xc` keep the condition code. */ \
    X(LGR, "lgr", 0xB9040000, RRE, 0, LG)                   X(LG, "lg", 0xE30000000004, R_DXB20, 8, NONE) \
    X(LGFR, "lgfr", 0xB9140000, RRE, 0, LGF)                X(LGF, "lgf", 0xE30000000014, R_DXB20, 4, NONE) \
    X(LGHR, "lghr", 0xB9070000, RRE, 0, LGH)                X(LGH, "lgh", 0xE30000000015, R_DXB20, 2, NONE) \
    X(LGBR, "lgbr", 0xB9060000, RRE, 0, LGB)                X(LGB, "lgb", 0xE30000000077, R_DXB20, 1, NONE) \
    X(LLGFR, "llgfr", 0xB9160000, RRE, 0, LLGF)             X(LLGF, "llgf", 0xE30000000016, R_DXB20, 4, NONE) \
    X(LLGHR, "llghr", 0xB9850000, RRE, 0, LLGH)             X(LLGH, "llgh", 0xE30000000091, R_DXB20, 2, NONE) \
    X(LLGCR, "llgcr", 0xB9840000, RRE, 0, LLGC)             X(LLGC, "llgc", 0xE30000000090, R_DXB20, 1, NONE) \
    X(LRVR, "lrvr", 0xB91F0000, RRE, 0, LRV)                X(LRV, "lrv", 0xE3000000001E, R_DXB20, 4, NONE) \
    X(LRVGR, "lrvgr", 0xB90F0000, RRE, 0, LRVG)             X(LRVG, "lrvg", 0xE3000000000F, R_DXB20, 8, NONE) \
    X(LRVH, "lrvh", 0xE3000000001F, R_DXB20, 0, NONE)       X(STRVH, "strvh", 0xE3000000003F, R_DXB20, 0, NONE) \
    X(STRV, "strv", 0xE3000000003E, R_DXB20, 0, NONE)       X(STRVG, "strvg", 0xE3000000002F, R_DXB20, 0, NONE) \
    X(STC, "stc", 0x42000000, R_DXB, 0, STCY)               X(STCY, "stcy", 0xE30000000072, R_DXB20, 0, NONE) \
    X(STH, "sth", 0x40000000, R_DXB, 0, STHY)               X(STHY, "sthy", 0xE30000000070, R_DXB20, 0, NONE) \
    X(ST, "st", 0x50000000, R_DXB, 0, STY)                  X(STY, "sty", 0xE30000000050, R_DXB20, 0, NONE) \
    X(STG, "stg", 0xE30000000024, R_DXB20, 0, NONE)         X(LA, "la", 0x41000000, R_DXB, 0, LAY) \
    X(LAY, "lay", 0xE30000000071, R_DXB20, 0, NONE)         X(LARL, "larl", 0xC00000000000, R_FAR, 0, NONE) \
    X(LGRL, "lgrl", 0xC40800000000, R_FAR, 0, NONE)         X(LGFRL, "lgfrl", 0xC40C00000000, R_FAR, 0, NONE) \
    X(LLGFRL, "llgfrl", 0xC40E00000000, R_FAR, 0, NONE)     X(LGHRL, "lghrl", 0xC40400000000, R_FAR, 0, NONE) \
    X(LLGHRL, "llghrl", 0xC40600000000, R_FAR, 0, NONE)     X(STGRL, "stgrl", 0xC40B00000000, R_FAR, 0, NONE) \
    X(STRL, "strl", 0xC40F00000000, R_FAR, 0, NONE)         X(STHRL, "sthrl", 0xC40700000000, R_FAR, 0, NONE) \
    X(LGHI, "lghi", 0xA7090000, R_S16, 0, NONE)             X(LGFI, "lgfi", 0xC00100000000, R_S32, 0, NONE) \
    X(LLILL, "llill", 0xA50F0000, R_U16, 0, NONE)           X(LLILF, "llilf", 0xC00F00000000, R_U32, 0, NONE) \
    X(LLIHF, "llihf", 0xC00E00000000, R_U32, 0, NONE)       X(STMG, "stmg", 0xEB0000000024, R_R_DB20, 0, NONE) \
    X(LMG, "lmg", 0xEB0000000004, R_R_DB20, 0, NONE)        X(MVI, "mvi", 0x92000000, DB_U8, 0, MVIY) \
    X(MVIY, "mviy", 0xEB0000000052, DB20_U8, 0, NONE)       X(MVHHI, "mvhhi", 0xE54400000000, DB_S16, 0, NONE) \
    X(MVHI, "mvhi", 0xE54C00000000, DB_S16, 0, NONE)        X(MVGHI, "mvghi", 0xE54800000000, DB_S16, 0, NONE) \
    X(MVC, "mvc", 0xD20000000000, SS, 0, NONE)              X(XC, "xc", 0xD70000000000, SS, 0, NONE) \
    X(LOCGR, "locgr", 0xB9E20000, RRE_IF, 0, NONE)          X(LOCGHI, "locghi", 0xEC0000000046, R_S16_IF, 0, NONE) \
    X(SELGR, "selgr", 0xB9E30000, RRR_IF, 0, NONE)          X(EAR, "ear", 0xB24F0000, R_ACCESS, 0, NONE) \
    X(EXRL, "exrl", 0xC60000000000, R_FAR, 0, NONE) \
    /* Arithmetic. */ \
    X(ARK, "ark", 0xB9F80000, RRR, 0, AR)                   X(AR, "ar", 0x1A00, RR, 0, A) \
    X(A, "a", 0x5A000000, R_DXB, 4, AY)                     X(AY, "ay", 0xE3000000005A, R_DXB20, 4, NONE) \
    X(SRK, "srk", 0xB9F90000, RRR, 0, SR)                   X(SR, "sr", 0x1B00, RR, 0, S) \
    X(S, "s", 0x5B000000, R_DXB, 4, SY)                     X(SY, "sy", 0xE3000000005B, R_DXB20, 4, NONE) \
    X(AGRK, "agrk", 0xB9E80000, RRR, 0, AGR)                X(AGR, "agr", 0xB9080000, RRE, 0, AG) \
    X(AG, "ag", 0xE30000000008, R_DXB20, 8, NONE)           X(SGRK, "sgrk", 0xB9E90000, RRR, 0, SGR) \
    X(SGR, "sgr", 0xB9090000, RRE, 0, SG)                   X(SG, "sg", 0xE30000000009, R_DXB20, 8, NONE) \
    X(NGRK, "ngrk", 0xB9E40000, RRR, 0, NGR)                X(NGR, "ngr", 0xB9800000, RRE, 0, NG) \
    X(NG, "ng", 0xE30000000080, R_DXB20, 8, NONE)           X(OGRK, "ogrk", 0xB9E60000, RRR, 0, OGR) \
    X(OGR, "ogr", 0xB9810000, RRE, 0, OG)                   X(OG, "og", 0xE30000000081, R_DXB20, 8, NONE) \
    X(XGRK, "xgrk", 0xB9E70000, RRR, 0, XGR)                X(XGR, "xgr", 0xB9820000, RRE, 0, XG) \
    X(XG, "xg", 0xE30000000082, R_DXB20, 8, NONE)           X(N, "n", 0x54000000, R_DXB, 4, NY) \
    X(NY, "ny", 0xE30000000054, R_DXB20, 4, NONE)           X(O, "o", 0x56000000, R_DXB, 4, OY) \
    X(OY, "oy", 0xE30000000056, R_DXB20, 4, NONE)           X(X, "x", 0x57000000, R_DXB, 4, XY) \
    X(XY, "xy", 0xE30000000057, R_DXB20, 4, NONE)           X(AGFR, "agfr", 0xB9180000, RRE, 0, AGF) \
    X(AGF, "agf", 0xE30000000018, R_DXB20, 4, NONE)         X(ALGFR, "algfr", 0xB91A0000, RRE, 0, ALGF) \
    X(ALGF, "algf", 0xE3000000001A, R_DXB20, 4, NONE)       X(SGFR, "sgfr", 0xB9190000, RRE, 0, SGF) \
    X(SGF, "sgf", 0xE30000000019, R_DXB20, 4, NONE)         X(SLGFR, "slgfr", 0xB91B0000, RRE, 0, SLGF) \
    X(SLGF, "slgf", 0xE3000000001B, R_DXB20, 4, NONE)       X(MSGFR, "msgfr", 0xB91C0000, RRE, 0, MSGF) \
    X(MSGF, "msgf", 0xE3000000001C, R_DXB20, 4, NONE)       X(DSGFR, "dsgfr", 0xB91D0000, RRE, 0, DSGF) \
    X(DSGF, "dsgf", 0xE3000000001D, R_DXB20, 4, NONE)       X(DLR, "dlr", 0xB9970000, RRE, 0, DL) \
    X(DL, "dl", 0xE30000000097, R_DXB20, 4, NONE)           X(MSGR, "msgr", 0xB90C0000, RRE, 0, MSG) \
    X(MSG, "msg", 0xE3000000000C, R_DXB20, 8, NONE)         X(DSGR, "dsgr", 0xB90D0000, RRE, 0, DSG) \
    X(DSG, "dsg", 0xE3000000000D, R_DXB20, 8, NONE)         X(DLGR, "dlgr", 0xB9870000, RRE, 0, DLG) \
    X(DLG, "dlg", 0xE30000000087, R_DXB20, 8, NONE)         X(MLGR, "mlgr", 0xB9860000, RRE, 0, MLG) \
    X(MLG, "mlg", 0xE30000000086, R_DXB20, 8, NONE)         X(ALCGR, "alcgr", 0xB9880000, RRE, 0, ALCG) \
    X(ALCG, "alcg", 0xE30000000088, R_DXB20, 8, NONE)       X(SLBGR, "slbgr", 0xB9890000, RRE, 0, SLBG) \
    X(SLBG, "slbg", 0xE30000000089, R_DXB20, 8, NONE)       X(MSR, "msr", 0xB2520000, RRE, 0, MS) \
    X(MS, "ms", 0x71000000, R_DXB, 4, MSY)                  X(MSY, "msy", 0xE30000000051, R_DXB20, 4, NONE) \
    X(AH, "ah", 0x4A000000, R_DXB, 2, AHY)                  X(AHY, "ahy", 0xE3000000007A, R_DXB20, 2, NONE) \
    X(SH, "sh", 0x4B000000, R_DXB, 2, SHY)                  X(SHY, "shy", 0xE3000000007B, R_DXB20, 2, NONE) \
    X(MH, "mh", 0x4C000000, R_DXB, 2, MHY)                  X(MHY, "mhy", 0xE3000000007C, R_DXB20, 2, NONE) \
    X(ALRK, "alrk", 0xB9FA0000, RRR, 0, NONE)               X(ALGRK, "algrk", 0xB9EA0000, RRR, 0, NONE) \
    X(SLGRK, "slgrk", 0xB9EB0000, RRR, 0, NONE)             X(MSRKC, "msrkc", 0xB9FD0000, RRR, 0, NONE) \
    X(MSGRKC, "msgrkc", 0xB9ED0000, RRR, 0, NONE)           X(MGRK, "mgrk", 0xB9EC0000, RRR, 0, NONE) \
    X(AHIK, "ahik", 0xEC00000000D8, RR_S16, 0, AHI)         X(AHI, "ahi", 0xA70A0000, R_S16, 0, NONE) \
    X(AGHIK, "aghik", 0xEC00000000D9, RR_S16, 0, AGHI)      X(AGHI, "aghi", 0xA70B0000, R_S16, 0, NONE) \
    X(AFI, "afi", 0xC20900000000, R_S32, 0, NONE)           X(AGFI, "agfi", 0xC20800000000, R_S32, 0, NONE) \
    X(MHI, "mhi", 0xA70C0000, R_S16, 0, NONE)               X(MGHI, "mghi", 0xA70D0000, R_S16, 0, NONE) \
    X(MSFI, "msfi", 0xC20100000000, R_S32, 0, NONE)         X(MSGFI, "msgfi", 0xC20000000000, R_S32, 0, NONE) \
    X(NILF, "nilf", 0xC00B00000000, R_U32, 0, NONE)         X(NIHF, "nihf", 0xC00A00000000, R_U32, 0, NONE) \
    X(OILF, "oilf", 0xC00D00000000, R_U32, 0, NONE)         X(OIHF, "oihf", 0xC00C00000000, R_U32, 0, NONE) \
    X(XILF, "xilf", 0xC00700000000, R_U32, 0, NONE)         X(XIHF, "xihf", 0xC00600000000, R_U32, 0, NONE) \
    X(LCGR, "lcgr", 0xB9030000, RRE, 0, NONE)               X(LPR, "lpr", 0x1000, RR, 0, NONE) \
    X(LPGR, "lpgr", 0xB9000000, RRE, 0, NONE)               X(FLOGR, "flogr", 0xB9830000, RRE, 0, NONE) \
    X(POPCNT, "popcnt", 0xB9E10000, RRE, 0, NONE)           X(POPCNT_WHOLE, "popcnt", 0xB9E10000, RRE_U4, 0, NONE) \
    X(NCGRK, "ncgrk", 0xB9E50000, RRR, 0, NONE)             X(OCGRK, "ocgrk", 0xB9650000, RRR, 0, NONE) \
    X(NNGRK, "nngrk", 0xB9640000, RRR, 0, NONE)             X(NOGRK, "nogrk", 0xB9660000, RRR, 0, NONE) \
    X(NXGRK, "nxgrk", 0xB9670000, RRR, 0, NONE)             X(SLLK, "sllk", 0xEB00000000DF, SHIFT, 0, SLL) \
    X(SLL, "sll", 0x89000000, R_DB, 0, NONE)                X(SRLK, "srlk", 0xEB00000000DE, SHIFT, 0, SRL) \
    X(SRL, "srl", 0x88000000, R_DB, 0, NONE)                X(SRAK, "srak", 0xEB00000000DC, SHIFT, 0, SRA) \
    X(SRA, "sra", 0x8A000000, R_DB, 0, NONE)                X(SLLG, "sllg", 0xEB000000000D, R_R_DB20, 0, NONE) \
    X(SRLG, "srlg", 0xEB000000000C, R_R_DB20, 0, NONE)      X(SRAG, "srag", 0xEB000000000A, R_R_DB20, 0, NONE) \
    X(RLL, "rll", 0xEB000000001D, R_R_DB20, 0, NONE)        X(RLLG, "rllg", 0xEB000000001C, R_R_DB20, 0, NONE) \
    X(RISBGN, "risbgn", 0xEC0000000059, BIT_RANGE, 0, NONE) X(ROSBG, "rosbg", 0xEC0000000056, BIT_RANGE, 0, NONE) \
    X(RXSBG, "rxsbg", 0xEC0000000057, BIT_RANGE, 0, NONE)   X(ASI, "asi", 0xEB000000006A, DB20_S8, 0, NONE) \
    X(AGSI, "agsi", 0xEB000000007A, DB20_S8, 0, NONE)       X(NI, "ni", 0x94000000, DB_U8, 0, NIY) \
    X(NIY, "niy", 0xEB0000000054, DB20_U8, 0, NONE)         X(OI, "oi", 0x96000000, DB_U8, 0, OIY) \
    X(OIY, "oiy", 0xEB0000000056, DB20_U8, 0, NONE)         X(XI, "xi", 0x97000000, DB_U8, 0, XIY) \
    X(XIY, "xiy", 0xEB0000000057, DB20_U8, 0, NONE)         X(TM, "tm", 0x91000000, DB_U8, 0, TMY) \
    X(TMY, "tmy", 0xEB0000000051, DB20_U8, 0, NONE) \
    /* Atomics. */ \
    X(LAA, "laa", 0xEB00000000F8, R_R_DB20, 0, NONE)        X(LAAG, "laag", 0xEB00000000E8, R_R_DB20, 0, NONE) \
    X(LAN, "lan", 0xEB00000000F4, R_R_DB20, 0, NONE)        X(LANG, "lang", 0xEB00000000E4, R_R_DB20, 0, NONE) \
    X(LAO, "lao", 0xEB00000000F6, R_R_DB20, 0, NONE)        X(LAOG, "laog", 0xEB00000000E6, R_R_DB20, 0, NONE) \
    X(LAX, "lax", 0xEB00000000F7, R_R_DB20, 0, NONE)        X(LAXG, "laxg", 0xEB00000000E7, R_R_DB20, 0, NONE) \
    X(CSY, "csy", 0xEB0000000014, R_R_DB20, 0, NONE)        X(CSG, "csg", 0xEB0000000030, R_R_DB20, 0, NONE) \
    X(SERIALIZE, "bcr\t14, %r0", 0x07E0, BARE, 0, NONE)     X(PFD, "pfd", 0xE30000000036, PREFETCH, 0, NONE) \
    /* Compares and branches. */ \
    X(CR, "cr", 0x1900, RR, 0, C)                           X(C, "c", 0x59000000, R_DXB, 4, CY) \
    X(CY, "cy", 0xE30000000059, R_DXB20, 4, NONE)           X(CLR, "clr", 0x1500, RR, 0, CL) \
    X(CL, "cl", 0x55000000, R_DXB, 4, CLY)                  X(CLY, "cly", 0xE30000000055, R_DXB20, 4, NONE) \
    X(CGR, "cgr", 0xB9200000, RRE, 0, CG)                   X(CG, "cg", 0xE30000000020, R_DXB20, 8, NONE) \
    X(CLGR, "clgr", 0xB9210000, RRE, 0, CLG)                X(CLG, "clg", 0xE30000000021, R_DXB20, 8, NONE) \
    X(CHI, "chi", 0xA70E0000, R_S16, 0, NONE)               X(CGHI, "cghi", 0xA70F0000, R_S16, 0, NONE) \
    X(CFI, "cfi", 0xC20D00000000, R_S32, 0, NONE)           X(CGFI, "cgfi", 0xC20C00000000, R_S32, 0, NONE) \
    X(CLFI, "clfi", 0xC20F00000000, R_U32, 0, NONE)         X(CLGFI, "clgfi", 0xC20E00000000, R_U32, 0, NONE) \
    X(CLI, "cli", 0x95000000, DB_U8, 0, CLIY)               X(CLIY, "cliy", 0xEB0000000055, DB20_U8, 0, NONE) \
    X(CHHSI, "chhsi", 0xE55400000000, DB_S16, 0, NONE)      X(CHSI, "chsi", 0xE55C00000000, DB_S16, 0, NONE) \
    X(CGHSI, "cghsi", 0xE55800000000, DB_S16, 0, NONE)      X(CLHHSI, "clhhsi", 0xE55500000000, DB_U16, 0, NONE) \
    X(CLFHSI, "clfhsi", 0xE55D00000000, DB_U16, 0, NONE)    X(CLGHSI, "clghsi", 0xE55900000000, DB_U16, 0, NONE) \
    X(TMLL, "tmll", 0xA7010000, R_U16, 0, NONE)             X(TMLH, "tmlh", 0xA7000000, R_U16, 0, NONE) \
    X(TMHL, "tmhl", 0xA7030000, R_U16, 0, NONE)             X(TMHH, "tmhh", 0xA7020000, R_U16, 0, NONE) \
    X(CRJ, "crj", 0xEC0000000076, RR_JUMP, 0, NONE)         X(CGRJ, "cgrj", 0xEC0000000064, RR_JUMP, 0, NONE) \
    X(CLRJ, "clrj", 0xEC0000000077, RR_JUMP, 0, NONE)       X(CLGRJ, "clgrj", 0xEC0000000065, RR_JUMP, 0, NONE) \
    X(CIJ, "cij", 0xEC000000007E, S8_JUMP, 0, NONE)         X(CGIJ, "cgij", 0xEC000000007C, S8_JUMP, 0, NONE) \
    X(CLIJ, "clij", 0xEC000000007F, U8_JUMP, 0, NONE)       X(CLGIJ, "clgij", 0xEC000000007D, U8_JUMP, 0, NONE) \
    X(BRCT, "brct", 0xA7060000, R_NEAR, 0, NONE)            X(BRCTG, "brctg", 0xA7070000, R_NEAR, 0, NONE) \
    X(BRAS, "bras", 0xA7050000, R_NEAR, 0, NONE)            X(J, "j", 0xA7040000, NEAR_IF, 0, NONE) \
    X(JG, "jg", 0xC00400000000, FAR_IF, 0, NONE)            X(BRASL, "brasl", 0xC00500000000, R_FAR, 0, NONE) \
    X(BASR, "basr", 0x0D00, RR, 0, NONE)                    X(BR, "br", 0x07F0, R, 0, NONE) \
    X(TRAP, "j\t.+2", 0xA7F40001, BARE, 0, NONE) \
    /* Floats. Those on float, double and fp128 follow one another. */ \
    X(LDR, "ldr", 0x2800, RR, 0, NONE)                      X(LXR, "lxr", 0xB3650000, RRE, 0, NONE) \
    X(LDGR, "ldgr", 0xB3C10000, RRE, 0, NONE)               X(LGDR, "lgdr", 0xB3CD0000, RRE, 0, NONE) \
    X(LE, "le", 0x78000000, R_DXB, 0, LEY)                  X(LEY, "ley", 0xED0000000064, R_DXB20, 0, NONE) \
    X(LD, "ld", 0x68000000, R_DXB, 0, LDY)                  X(LDY, "ldy", 0xED0000000065, R_DXB20, 0, NONE) \
    X(STE, "ste", 0x70000000, R_DXB, 0, STEY)               X(STEY, "stey", 0xED0000000066, R_DXB20, 0, NONE) \
    X(STD, "std", 0x60000000, R_DXB, 0, STDY)               X(STDY, "stdy", 0xED0000000067, R_DXB20, 0, NONE) \
    X(LZXR, "lzxr", 0xB3760000, RE, 0, NONE)                X(AEBR, "aebr", 0xB30A0000, RRE, 0, AEB) \
    X(ADBR, "adbr", 0xB31A0000, RRE, 0, ADB)                X(AXBR, "axbr", 0xB34A0000, RRE, 0, NONE) \
    X(SEBR, "sebr", 0xB30B0000, RRE, 0, SEB)                X(SDBR, "sdbr", 0xB31B0000, RRE, 0, SDB) \
    X(SXBR, "sxbr", 0xB34B0000, RRE, 0, NONE)               X(MEEBR, "meebr", 0xB3170000, RRE, 0, MEEB) \
    X(MDBR, "mdbr", 0xB31C0000, RRE, 0, MDB)                X(MXBR, "mxbr", 0xB34C0000, RRE, 0, NONE) \
    X(DEBR, "debr", 0xB30D0000, RRE, 0, DEB)                X(DDBR, "ddbr", 0xB31D0000, RRE, 0, DDB) \
    X(DXBR, "dxbr", 0xB34D0000, RRE, 0, NONE)               X(SQEBR, "sqebr", 0xB3140000, RRE, 0, SQEB) \
    X(SQDBR, "sqdbr", 0xB3150000, RRE, 0, SQDB)             X(SQXBR, "sqxbr", 0xB3160000, RRE, 0, NONE) \
    X(CEBR, "cebr", 0xB3090000, RRE, 0, CEB)                X(CDBR, "cdbr", 0xB3190000, RRE, 0, CDB) \
    X(CXBR, "cxbr", 0xB3490000, RRE, 0, NONE)               X(AEB, "aeb", 0xED000000000A, R_DXB, 0, NONE) \
    X(ADB, "adb", 0xED000000001A, R_DXB, 0, NONE)           X(SEB, "seb", 0xED000000000B, R_DXB, 0, NONE) \
    X(SDB, "sdb", 0xED000000001B, R_DXB, 0, NONE)           X(MEEB, "meeb", 0xED0000000017, R_DXB, 0, NONE) \
    X(MDB, "mdb", 0xED000000001C, R_DXB, 0, NONE)           X(DEB, "deb", 0xED000000000D, R_DXB, 0, NONE) \
    X(DDB, "ddb", 0xED000000001D, R_DXB, 0, NONE)           X(SQEB, "sqeb", 0xED0000000014, R_DXB, 0, NONE) \
    X(SQDB, "sqdb", 0xED0000000015, R_DXB, 0, NONE)         X(CEB, "ceb", 0xED0000000009, R_DXB, 0, NONE) \
    X(CDB, "cdb", 0xED0000000019, R_DXB, 0, NONE)           X(LTEBR, "ltebr", 0xB3020000, RRE, 0, NONE) \
    X(LTDBR, "ltdbr", 0xB3120000, RRE, 0, NONE)             X(LTXBR, "ltxbr", 0xB3420000, RRE, 0, NONE) \
    X(TCEB, "tceb", 0xED0000000010, R_DXB, 0, NONE)         X(TCDB, "tcdb", 0xED0000000011, R_DXB, 0, NONE) \
    X(TCXB, "tcxb", 0xED0000000012, R_DXB, 0, NONE)         X(LCDFR, "lcdfr", 0xB3730000, RRE, 0, NONE) \
    X(LPDFR, "lpdfr", 0xB3700000, RRE, 0, NONE)             X(LCXBR, "lcxbr", 0xB3430000, RRE, 0, NONE) \
    X(LPXBR, "lpxbr", 0xB3400000, RRE, 0, NONE)             X(CPSDR, "cpsdr", 0xB3720000, COPY_SIGN, 0, NONE) \
    X(MAEBR, "maebr", 0xB30E0000, FUSED, 0, MAEB)           X(MADBR, "madbr", 0xB31E0000, FUSED, 0, MADB) \
    X(MSEBR, "msebr", 0xB30F0000, FUSED, 0, MSEB)           X(MSDBR, "msdbr", 0xB31F0000, FUSED, 0, MSDB) \
    X(MAEB, "maeb", 0xED000000000E, FUSED_DXB, 0, NONE)     X(MADB, "madb", 0xED000000001E, FUSED_DXB, 0, NONE) \
    X(MSEB, "mseb", 0xED000000000F, FUSED_DXB, 0, NONE)     X(MSDB, "msdb", 0xED000000001F, FUSED_DXB, 0, NONE) \
    X(FIEBRA, "fiebra", 0xB3570000, ROUND_QUIETLY, 0, NONE) X(FIDBRA, "fidbra", 0xB35F0000, ROUND_QUIETLY, 0, NONE) \
    X(FIXBRA, "fixbra", 0xB3470000, ROUND_QUIETLY, 0, NONE) X(LDEBR, "ldebr", 0xB3040000, RRE, 0, LDEB) \
    X(LDEB, "ldeb", 0xED0000000004, R_DXB, 0, NONE)         X(LXEBR, "lxebr", 0xB3060000, RRE, 0, NONE) \
    X(LXDBR, "lxdbr", 0xB3050000, RRE, 0, NONE)             X(LEDBR, "ledbr", 0xB3440000, RRE, 0, NONE) \
    X(LEXBR, "lexbr", 0xB3460000, RRE, 0, NONE)             X(LDXBR, "ldxbr", 0xB3450000, RRE, 0, NONE) \
    X(CEFBR, "cefbr", 0xB3940000, RRE, 0, NONE)             X(CDFBR, "cdfbr", 0xB3950000, RRE, 0, NONE) \
    X(CXFBR, "cxfbr", 0xB3960000, RRE, 0, NONE)             X(CEGBR, "cegbr", 0xB3A40000, RRE, 0, NONE) \
    X(CDGBR, "cdgbr", 0xB3A50000, RRE, 0, NONE)             X(CXGBR, "cxgbr", 0xB3A60000, RRE, 0, NONE) \
    X(CELFBR, "celfbr", 0xB3900000, ROUND_QUIETLY, 0, NONE) X(CDLFBR, "cdlfbr", 0xB3910000, ROUND_QUIETLY, 0, NONE) \
    X(CXLFBR, "cxlfbr", 0xB3920000, ROUND_QUIETLY, 0, NONE) X(CELGBR, "celgbr", 0xB3A00000, ROUND_QUIETLY, 0, NONE) \
    X(CDLGBR, "cdlgbr", 0xB3A10000, ROUND_QUIETLY, 0, NONE) X(CXLGBR, "cxlgbr", 0xB3A20000, ROUND_QUIETLY, 0, NONE) \
    X(CFEBR, "cfebr", 0xB3980000, ROUND, 0, NONE)           X(CFDBR, "cfdbr", 0xB3990000, ROUND, 0, NONE) \
    X(CFXBR, "cfxbr", 0xB39A0000, ROUND, 0, NONE)           X(CGEBR, "cgebr", 0xB3A80000, ROUND, 0, NONE) \
    X(CGDBR, "cgdbr", 0xB3A90000, ROUND, 0, NONE)           X(CGXBR, "cgxbr", 0xB3AA0000, ROUND, 0, NONE) \
    X(CLFEBR, "clfebr", 0xB39C0000, ROUND_QUIETLY, 0, NONE) X(CLFDBR, "clfdbr", 0xB39D0000, ROUND_QUIETLY, 0, NONE) \
    X(CLFXBR, "clfxbr", 0xB39E0000, ROUND_QUIETLY, 0, NONE) X(CLGEBR, "clgebr", 0xB3AC0000, ROUND_QUIETLY, 0, NONE) \
    X(CLGDBR, "clgdbr", 0xB3AD0000, ROUND_QUIETLY, 0, NONE) X(CLGXBR, "clgxbr", 0xB3AE0000, ROUND_QUIETLY, 0, NONE) \
    X(WFASB, "wfasb", 0xE700000820E3, WWW, 0, AEBR)         X(WFADB, "wfadb", 0xE700000830E3, WWW, 0, ADBR) \
    X(WFSSB, "wfssb", 0xE700000820E2, WWW, 0, SEBR)         X(WFSDB, "wfsdb", 0xE700000830E2, WWW, 0, SDBR) \
    X(WFMSB, "wfmsb", 0xE700000820E7, WWW, 0, MEEBR)        X(WFMDB, "wfmdb", 0xE700000830E7, WWW, 0, MDBR) \
    X(WFDSB, "wfdsb", 0xE700000820E5, WWW, 0, DEBR)         X(WFDDB, "wfddb", 0xE700000830E5, WWW, 0, DDBR) \
    X(WFMIN, "wfmin", 0xE700000800EE, VVV_FLOAT_U4, 0, NONE) \
    X(WFMAX, "wfmax", 0xE700000800EF, VVV_FLOAT_U4, 0, NONE) \
    /* Vectors. */ \
    X(VLR, "vlr", 0xE70000000056, VV, 0, NONE)              X(VL, "vl", 0xE70000000006, V_DXB, 0, NONE) \
    X(VST, "vst", 0xE7000000000E, V_DXB, 0, NONE)           X(VLREP, "vlrep", 0xE70000000005, V_DXB_SIZED, 0, NONE) \
    X(VLEB, "vleb", 0xE70000000000, V_DXB_LANE, 0, NONE)    X(VLEH, "vleh", 0xE70000000001, V_DXB_LANE, 0, NONE) \
    X(VLEF, "vlef", 0xE70000000003, V_DXB_LANE, 0, NONE)    X(VLEG, "vleg", 0xE70000000002, V_DXB_LANE, 0, NONE) \
    X(VSTEB, "vsteb", 0xE70000000008, V_DXB_LANE, 0, NONE)  X(VSTEH, "vsteh", 0xE70000000009, V_DXB_LANE, 0, NONE) \
    X(VSTEF, "vstef", 0xE7000000000B, V_DXB_LANE, 0, NONE)  X(VSTEG, "vsteg", 0xE7000000000A, V_DXB_LANE, 0, NONE) \
    X(VLVG, "vlvg", 0xE70000000022, V_R_DB, 0, NONE)        X(VLGV, "vlgv", 0xE70000000021, R_V_DB, 0, NONE) \
    X(VLVGP, "vlvgp", 0xE70000000062, V_R_R, 0, NONE)       X(VGBM, "vgbm", 0xE70000000044, V_U16, 0, NONE) \
    X(VREPI, "vrepi", 0xE70000000045, V_S16, 0, NONE)       X(VGM, "vgm", 0xE70000000046, V_RANGE, 0, NONE) \
    X(VREP, "vrep", 0xE7000000004D, VV_U16, 0, NONE)        X(VN, "vn", 0xE70000000068, VVV, 0, NONE) \
    X(VNC, "vnc", 0xE70000000069, VVV, 0, NONE)             X(VO, "vo", 0xE7000000006A, VVV, 0, NONE) \
    X(VNO, "vno", 0xE7000000006B, VVV, 0, NONE)             X(VX, "vx", 0xE7000000006D, VVV, 0, NONE) \
    X(VNN, "vnn", 0xE7000000006E, VVV, 0, NONE)             X(VNX, "vnx", 0xE7000000006C, VVV, 0, NONE) \
    X(VOC, "voc", 0xE7000000006F, VVV, 0, NONE)             X(VMOF, "vmof", 0xE700000020A7, VVV, 0, NONE) \
    X(VMLOF, "vmlof", 0xE700000020A5, VVV, 0, NONE)         X(VMALOF, "vmalof", 0xE700020000AD, VVVV, 0, NONE) \
    X(VSUMB, "vsumb", 0xE70000000064, VVV, 0, NONE)         X(VSUMH, "vsumh", 0xE70000001064, VVV, 0, NONE) \
    X(VSUMGF, "vsumgf", 0xE70000002065, VVV, 0, NONE)       X(VSUMQF, "vsumqf", 0xE70000002067, VVV, 0, NONE) \
    X(VA, "va", 0xE700000000F3, VVV_SIZED, 0, NONE)         X(VS, "vs", 0xE700000000F7, VVV_SIZED, 0, NONE) \
    X(VML, "vml", 0xE700000000A2, VVV_SIZED, 0, NONE)       X(VMH, "vmh", 0xE700000000A3, VVV_SIZED, 0, NONE) \
    X(VMLH, "vmlh", 0xE700000000A1, VVV_SIZED, 0, NONE)     X(VMN, "vmn", 0xE700000000FE, VVV_SIZED, 0, NONE) \
    X(VMNL, "vmnl", 0xE700000000FC, VVV_SIZED, 0, NONE)     X(VMX, "vmx", 0xE700000000FF, VVV_SIZED, 0, NONE) \
    X(VMXL, "vmxl", 0xE700000000FD, VVV_SIZED, 0, NONE)     X(VESLV, "veslv", 0xE70000000070, VVV_SIZED, 0, NONE) \
    X(VESRLV, "vesrlv", 0xE70000000078, VVV_SIZED, 0, NONE) X(VESRAV, "vesrav", 0xE7000000007A, VVV_SIZED, 0, NONE) \
    X(VERLLV, "verllv", 0xE70000000073, VVV_SIZED, 0, NONE) X(VCEQ, "vceq", 0xE700000000F8, VVV_SIZED, 0, NONE) \
    X(VCH, "vch", 0xE700000000FB, VVV_SIZED, 0, NONE)       X(VCHL, "vchl", 0xE700000000F9, VVV_SIZED, 0, NONE) \
    X(VMRH, "vmrh", 0xE70000000061, VVV_SIZED, 0, NONE)     X(VMRL, "vmrl", 0xE70000000060, VVV_SIZED, 0, NONE) \
    X(VPK, "vpk", 0xE70000000094, VVV_SIZED, 0, NONE)       X(VESL, "vesl", 0xE70000000030, VV_DB, 0, NONE) \
    X(VESRL, "vesrl", 0xE70000000038, VV_DB, 0, NONE)       X(VESRA, "vesra", 0xE7000000003A, VV_DB, 0, NONE) \
    X(VERLL, "verll", 0xE70000000033, VV_DB, 0, NONE)       X(VLC, "vlc", 0xE700000000DE, VV_SIZED, 0, NONE) \
    X(VLP, "vlp", 0xE700000000DF, VV_SIZED, 0, NONE)        X(VCLZ, "vclz", 0xE70000000053, VV_SIZED, 0, NONE) \
    X(VCTZ, "vctz", 0xE70000000052, VV_SIZED, 0, NONE)      X(VPOPCT, "vpopct", 0xE70000000050, VV_SIZED, 0, NONE) \
    X(VUPH, "vuph", 0xE700000000D7, VV_SIZED, 0, NONE)      X(VUPL, "vupl", 0xE700000000D6, VV_SIZED, 0, NONE) \
    X(VUPLH, "vuplh", 0xE700000000D5, VV_SIZED, 0, NONE)    X(VUPLL, "vupll", 0xE700000000D4, VV_SIZED, 0, NONE) \
    X(VMAL, "vmal", 0xE700000000AA, VVVV_SIZED, 0, NONE)    X(VSEL, "vsel", 0xE7000000008D, VVVV, 0, NONE) \
    X(VPERM, "vperm", 0xE7000000008C, VVVV, 0, NONE)        X(VSLDB, "vsldb", 0xE70000000077, VVV_U8, 0, NONE) \
    X(VPDI, "vpdi", 0xE70000000084, VVV_U4, 0, NONE)        X(VFA, "vfa", 0xE700000000E3, VVV_FLOAT, 0, NONE) \
    X(VFS, "vfs", 0xE700000000E2, VVV_FLOAT, 0, NONE)       X(VFM, "vfm", 0xE700000000E7, VVV_FLOAT, 0, NONE) \
    X(VFD, "vfd", 0xE700000000E5, VVV_FLOAT, 0, NONE)       X(VFCE, "vfce", 0xE700000000E8, VVV_FLOAT, 0, NONE) \
    X(VFCH, "vfch", 0xE700000000EB, VVV_FLOAT, 0, NONE)     X(VFCHE, "vfche", 0xE700000000EA, VVV_FLOAT, 0, NONE) \
    X(VFSQ, "vfsq", 0xE700000000CE, VV_FLOAT, 0, NONE)      X(VFLC, "vflc", 0xE700000000CC, VV_FLOAT, 0, NONE) \
    X(VFLP, "vflp", 0xE700002000CC, VV_FLOAT, 0, NONE)      X(VFMA, "vfma", 0xE7000000008F, VVVV_FLOAT, 0, NONE) \
    X(VFMS, "vfms", 0xE7000000008E, VVVV_FLOAT, 0, NONE)    X(VFMIN, "vfmin", 0xE700000000EE, VVV_FLOAT_U4, 0, NONE) \
    X(VFMAX, "vfmax", 0xE700000000EF, VVV_FLOAT_U4, 0, NONE) \
    X(VFI, "vfi", 0xE700000000C7, VV_FLOAT_ROUND, 0, NONE)  X(VCDGB, "vcdgb", 0xE700000030C3, VV_ROUND, 0, NONE) \
    X(VCEFB, "vcefb", 0xE700000020C3, VV_ROUND, 0, NONE)    X(VCDLGB, "vcdlgb", 0xE700000030C1, VV_ROUND, 0, NONE) \
    X(VCELFB, "vcelfb", 0xE700000020C1, VV_ROUND, 0, NONE)  X(VCGDB, "vcgdb", 0xE700000030C2, VV_ROUND, 0, NONE) \
    X(VCFEB, "vcfeb", 0xE700000020C2, VV_ROUND, 0, NONE)    X(VCLGDB, "vclgdb", 0xE700000030C0, VV_ROUND, 0, NONE) \
    X(VCLFEB, "vclfeb", 0xE700000020C0, VV_ROUND, 0, NONE)  X(VLEDB, "vledb", 0xE700000030C5, VV_ROUND, 0, NONE) \
    X(VLDEB, "vldeb", 0xE700000020C4, VV, 0, NONE)
/* clang-format on */

enum {
    S390_NONE = MOP_NONE,
    S390_BEFORE_FIRST = MOP_FIRST_OWN - 1,
#define X(id, name, bits, form, bytes, next) S390_##id,
    S390_INSTRUCTIONS(X)
#undef X
        S390_FIRST_PSEUDO,
    S390_FLOAT_CONSTANT = S390_FIRST_PSEUDO, /* through R0, by the integer instruction in `extra` */
    S390_SPLAT_CONSTANT,                     /* the same, for both halves of a vector */
    S390_PAIR_CONSTANT,                      /* these are of floating-point registers */
    S390_LOAD_PAIR,
    S390_STORE_PAIR,
    S390_MOVE_IF,    /* tied; `variant` is the condition and `size` the class */
    S390_READ_UNIT,  /* the one in `variant` */
    S390_TABLE_JUMP, /* four times the index, and a temporary */
    S390_BLOCKS,     /* a temporary, the size, the target and any source, for the instruction in `extra` */
    S390_CALL,
    S390_CALL_VALUE,
    S390_RETURN,
    S390_ALLOCA,
    S390_RESTORE_STACK,
    S390_TLS_ADDRESS, /* `variant` is the model */
};

/* A condition is the set of condition codes for which it holds. */
enum { CC_EQUAL = 8, CC_LOW = 4, CC_HIGH = 2, CC_OVERFLOW = 1, CC_ORDERED = 14, CC_ALWAYS = 15 };

enum { CLEARS_OTHER_BITS = 0x80 << 8 }; /* in the immediate of `risbgn` */

typedef struct S390Row {
    u64 bits;
    u16 next;
    u8 form, bytes_read;
} S390Row;

extern const S390Row s390_rows[S390_FIRST_PSEUDO];
static inline u32 s390_for_float(u32 op, Type type) { return op + (type == TYPE_F128 ? 2 : type == TYPE_F64); }
static inline const S390Form *s390_form(u32 op) { return &s390_forms[s390_rows[op].form]; }
