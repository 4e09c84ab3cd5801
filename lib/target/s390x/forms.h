/* The layouts of operands. A field is a kind and the number of its first half-byte, counted from the left; the fields
 * stand in the order in which assembly text has them. */
#pragma once

#include "base/base.h"

/* Register fields take an instruction's registers in turn, and number fields its immediate from the low bits up. */
typedef enum FieldKind {
    FIELD_END,
    FIELD_REGISTER,
    FIELD_VECTOR,
    FIELD_ACCESS, /* an access register, from the immediate */
    FIELD_U4,
    FIELD_U8,
    FIELD_S8,
    FIELD_U16,
    FIELD_S16,
    FIELD_U32,
    FIELD_S32,
    FIELD_ADDRESS, /* as the form's traits say */
    FIELD_BLOCKS,  /* the address, a length less one, and a source: a register and a displacement */
    FIELD_NEAR,    /* distances in halfwords */
    FIELD_FAR,
    FIELD_CONDITION, /* these three are written as the end of the mnemonic */
    FIELD_LANE_SIZE,
    FIELD_FLOAT_SIZE,
} FieldKind;

enum {
    ADDRESSES = 1 << 0,
    INDEXES = 1 << 1,
    REACHES_FAR = 1 << 2, /* a signed 20-bit displacement, not an unsigned one of 12 */
    UNTIED = 1 << 3,      /* the `next` of its rows leaves out the second register, which must equal the first */
};

/* clang-format off */
#define S390_FORMS(X) \
    X(BARE,           0,                                 F(END, 0)) \
    X(R,              0,                                 R(3)) \
    X(RR,             0,                                 R(2), R(3)) \
    X(RE,             0,                                 R(6)) \
    X(RRE,            0,                                 R(6), R(7)) \
    X(RRE_U4,         0,                                 R(6), R(7), F(U4, 4)) \
    X(RRE_IF,         0,                                 F(CONDITION, 4), R(6), R(7)) \
    X(RRR,            UNTIED,                            R(6), R(7), R(4)) \
    X(RRR_IF,         0,                                 F(CONDITION, 5), R(6), R(7), R(4)) \
    X(R_ACCESS,       0,                                 R(6), F(ACCESS, 7)) \
    X(R_S16,          0,                                 R(2), F(S16, 4)) \
    X(R_U16,          0,                                 R(2), F(U16, 4)) \
    X(R_S32,          0,                                 R(2), F(S32, 4)) \
    X(R_U32,          0,                                 R(2), F(U32, 4)) \
    X(R_S16_IF,       0,                                 F(CONDITION, 3), R(2), F(S16, 4)) \
    X(RR_S16,         UNTIED,                            R(2), R(3), F(S16, 4)) \
    X(BIT_RANGE,      0,                                 R(2), R(3), F(U8, 4), F(U8, 6), F(U8, 8)) \
    X(R_DB,           ADDRESSES,                         R(2), ADDRESS) \
    X(R_DXB,          ADDRESSES | INDEXES,               R(2), ADDRESS) \
    X(R_DXB20,        ADDRESSES | INDEXES | REACHES_FAR, R(2), ADDRESS) \
    X(R_R_DB20,       ADDRESSES | REACHES_FAR,           R(2), R(3), ADDRESS) \
    X(SHIFT,          ADDRESSES | REACHES_FAR | UNTIED,  R(2), R(3), ADDRESS) \
    X(PREFETCH,       ADDRESSES | INDEXES | REACHES_FAR, F(U4, 2), ADDRESS) \
    X(DB_U8,          ADDRESSES,                         ADDRESS, F(U8, 2)) \
    X(DB20_U8,        ADDRESSES | REACHES_FAR,           ADDRESS, F(U8, 2)) \
    X(DB20_S8,        ADDRESSES | REACHES_FAR,           ADDRESS, F(S8, 2)) \
    X(DB_S16,         ADDRESSES,                         ADDRESS, F(S16, 8)) \
    X(DB_U16,         ADDRESSES,                         ADDRESS, F(U16, 8)) \
    X(SS,             ADDRESSES,                         F(BLOCKS, 2)) \
    X(R_NEAR,         0,                                 R(2), F(NEAR, 4)) \
    X(R_FAR,          0,                                 R(2), F(FAR, 4)) \
    X(NEAR_IF,        0,                                 F(CONDITION, 2), F(NEAR, 4)) \
    X(FAR_IF,         0,                                 F(CONDITION, 2), F(FAR, 4)) \
    X(RR_JUMP,        0,                                 F(CONDITION, 8), R(2), R(3), F(NEAR, 4)) \
    X(S8_JUMP,        0,                                 F(CONDITION, 3), R(2), F(S8, 8), F(NEAR, 4)) \
    X(U8_JUMP,        0,                                 F(CONDITION, 3), R(2), F(U8, 8), F(NEAR, 4)) \
    X(COPY_SIGN,      0,                                 R(6), R(4), R(7)) \
    X(FUSED,          0,                                 R(4), R(6), R(7)) \
    X(FUSED_DXB,      ADDRESSES | INDEXES,               R(8), R(2), ADDRESS) \
    X(ROUND,          0,                                 R(6), F(U4, 4), R(7)) \
    X(ROUND_QUIETLY,  0,                                 R(6), F(U4, 4), R(7), F(U4, 5)) \
    X(WWW,            UNTIED,                            V(2), V(3), V(4)) \
    X(V_DXB,          ADDRESSES | INDEXES,               V(2), ADDRESS) \
    X(V_DXB_SIZED,    ADDRESSES | INDEXES,               SIZED, V(2), ADDRESS) \
    X(V_DXB_LANE,     ADDRESSES | INDEXES,               V(2), ADDRESS, F(U4, 8)) \
    X(V_R_DB,         ADDRESSES,                         SIZED, V(2), R(3), ADDRESS) \
    X(R_V_DB,         ADDRESSES,                         SIZED, R(2), V(3), ADDRESS) \
    X(VV_DB,          ADDRESSES,                         SIZED, V(2), V(3), ADDRESS) \
    X(V_R_R,          0,                                 V(2), R(3), R(4)) \
    X(V_U16,          0,                                 V(2), F(U16, 4)) \
    X(V_S16,          0,                                 SIZED, V(2), F(S16, 4)) \
    X(V_RANGE,        0,                                 SIZED, V(2), F(U8, 4), F(U8, 6)) \
    X(VV,             0,                                 V(2), V(3)) \
    X(VV_SIZED,       0,                                 SIZED, V(2), V(3)) \
    X(VV_U16,         0,                                 SIZED, V(2), V(3), F(U16, 4)) \
    X(VV_FLOAT,       0,                                 F(FLOAT_SIZE, 8), V(2), V(3)) \
    X(VV_FLOAT_ROUND, 0,                                 F(FLOAT_SIZE, 8), V(2), V(3), F(U4, 7), F(U4, 6)) \
    X(VV_ROUND,       0,                                 V(2), V(3), F(U4, 7), F(U4, 6)) \
    X(VVV,            0,                                 V(2), V(3), V(4)) \
    X(VVV_SIZED,      0,                                 SIZED, V(2), V(3), V(4)) \
    X(VVV_FLOAT,      0,                                 F(FLOAT_SIZE, 8), V(2), V(3), V(4)) \
    X(VVV_FLOAT_U4,   0,                                 F(FLOAT_SIZE, 8), V(2), V(3), V(4), F(U4, 6)) \
    X(VVV_U4,         0,                                 V(2), V(3), V(4), F(U4, 8)) \
    X(VVV_U8,         0,                                 V(2), V(3), V(4), F(U8, 6)) \
    X(VVVV,           0,                                 V(2), V(3), V(4), V(8)) \
    X(VVVV_SIZED,     0,                                 F(LANE_SIZE, 5), V(2), V(3), V(4), V(8)) \
    X(VVVV_FLOAT,     0,                                 F(FLOAT_SIZE, 5), V(2), V(3), V(4), V(8))
/* clang-format on */

enum {
#define X(id, ...) LAYOUT_##id,
    S390_FORMS(X)
#undef X
        LAYOUT_COUNT
};

typedef struct S390Field {
    u8 kind, at;
} S390Field;

typedef struct S390Form {
    u8 traits;
    S390Field fields[6]; /* up to a FIELD_END */
} S390Form;

extern const S390Form s390_forms[LAYOUT_COUNT];

/* Of the kinds from FIELD_ACCESS to FIELD_S32. */
static inline u32 s390_number_bits(FieldKind kind) { return 4U << (kind - FIELD_ACCESS) / 2; }
static inline bool s390_number_is_signed(FieldKind kind) { return kind > FIELD_U4 && (kind - FIELD_U4) % 2 == 0; }
