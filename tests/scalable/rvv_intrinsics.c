/* Every RVV intrinsic that the reader maps, plain and masked. QEMU 7 cannot run the `rtz` conversions. */
#include "report.h"
#include <riscv_vector.h>

#define R(name) __riscv_##name
#define ALL R(vsetvlmax_e32m1)()
#define DONE(...) ((void)(__VA_ARGS__), report(#__VA_ARGS__, 16 * ALL))
#define I(value, n) DONE(R(vse32)((int32_t *)out, value, n))
#define U(value, n) DONE(R(vse32)((uint32_t *)out, value, n))
#define F(value, n) DONE(R(vse32)((float *)out, value, n))
#define L(value, n) DONE(R(vse64)((int64_t *)out, value, n))
#define UL(value, n) DONE(R(vse64)((uint64_t *)out, value, n))
#define D(value, n) DONE(R(vse64)((double *)out, value, n))
#define M(value, n) I(R(vmerge)(a, b, value, vl), vl)
/* With no mask, and with one that keeps all the other lanes. */
#define BOTH(STORE, old, name, ...)                                                                                    \
    STORE(R(name)(__VA_ARGS__, vl), vl), STORE(R(name##_tumu)(m, old, __VA_ARGS__, vl), ALL)
#define SIGNED(name) BOTH(I, a, name, b, c), BOTH(I, a, name, b, -1)
#define UNSIGNED(name) BOTH(U, u, name, u, v), BOTH(U, v, name, u, 77)
#define FLOAT(name) BOTH(F, z, name, x, y), BOTH(F, z, name, x, 1.5f)
#define ADDS_TO(STORE, name, ...) STORE(R(name)(__VA_ARGS__, vl), vl), STORE(R(name##_tumu)(m, __VA_ARGS__, vl), ALL)
#define TEST(name, ...) M(R(name)(__VA_ARGS__, vl), ), M(R(name##_mu)(m, k, __VA_ARGS__, vl), )
#define REDUCE(STORE, name, vector, start)                                                                             \
    STORE(R(name)(vector, start, vl), 1), STORE(R(name##_tum)(m, start, vector, start, vl), 2)

#define INPUTS                                                                                                         \
    vint32m1_t a = R(vle32_v_i32m1)((int32_t *)noise, ALL), b = R(vle32_v_i32m1)((int32_t *)noise + 56, ALL);          \
    vint32m1_t c = R(vle32_v_i32m1)(small, ALL);                                                                       \
    vuint32m1_t u = R(vreinterpret_u32m1)(a), v = R(vreinterpret_u32m1)(c);                                            \
    vint64m2_t w = R(vle64_v_i64m2)((int64_t *)noise + 9, ALL);                                                        \
    vuint64m2_t uw = R(vreinterpret_u64m2)(w);                                                                         \
    vfloat32m1_t x = R(vle32_v_f32m1)(floats, ALL), y = R(vle32_v_f32m1)(floats + 40, ALL);                            \
    vfloat32m1_t z = R(vle32_v_f32m1)(floats + 80, ALL);                                                               \
    vfloat64m2_t d = R(vfwcvt_f)(z, ALL);                                                                              \
    vbool32_t m = R(vmsne)(c, 0, ALL), k = R(vmslt)(b, 0, ALL)

__attribute__((noinline)) static void memory(size_t vl) {
    INPUTS;
    int32_t *from = (int32_t *)noise + 100, *to = (int32_t *)out;
    vuint32m1_t offsets = R(vsll)(R(vid_v_u32m1)(ALL), 3, ALL);
    I(R(vle32_tumu)(m, a, from, vl), ALL), I(R(vle32_tu)(a, from, vl), ALL), DONE(R(vse32)(m, to, a, vl));
    I(R(vlse32_v_i32m1)(from, -8, vl), vl), I(R(vlse32_mu)(m, a, from, 12, vl), vl);
    DONE(R(vsse32)(to, 8, a, vl)), DONE(R(vsse32)(m, to, 12, a, vl));
    BOTH(I, a, vluxei32, from, offsets), BOTH(I, a, vloxei32, from, offsets);
    DONE(R(vsuxei32)(to, offsets, a, vl)), DONE(R(vsoxei32)(m, to, offsets, a, vl));
    vint32m1x3_t t = R(vcreate_v_i32m1x3)(a, b, c);
    DONE(R(vsseg3e32)(to, R(vlseg3e32_tumu)(m, t, from, vl), ALL));
    DONE(R(vsseg3e32)(m, to, R(vset)(R(vlsseg3e32_v_i32m1x3)(from, 20, vl), 1, R(vget_i32m1)(t, 2)), vl));
    DONE(R(vssseg3e32)(m, to, 16, t, vl));
    I(R(vget_i32m1)(R(vset)(R(vlmul_ext_i32m4)(a), 2, b), 2), ALL);
}

__attribute__((noinline)) static void integers(size_t vl) {
    INPUTS;
    SIGNED(vadd), SIGNED(vsub), SIGNED(vmul), SIGNED(vmulh), SIGNED(vdiv), SIGNED(vrem), SIGNED(vand), SIGNED(vor);
    SIGNED(vxor), SIGNED(vmin), SIGNED(vmax), SIGNED(vsadd), SIGNED(vssub), BOTH(I, a, vrsub, b, 9);
    UNSIGNED(vmulhu), UNSIGNED(vdivu), UNSIGNED(vremu), UNSIGNED(vminu), UNSIGNED(vmaxu), UNSIGNED(vsaddu);
    UNSIGNED(vssubu), UNSIGNED(vsll), UNSIGNED(vsrl), BOTH(I, a, vsra, b, v), BOTH(I, a, vmulhsu, b, u);
    BOTH(I, a, vaadd, a, b, 0), BOTH(U, u, vaaddu, u, v, 2), BOTH(I, a, vssra, b, v, 0), BOTH(U, u, vssrl, u, 3, 0);
    BOTH(I, a, vnclip, w, 31, 0), BOTH(U, u, vnclipu, uw, v, 2), BOTH(I, a, vnsra, w, v), BOTH(U, u, vnsrl, uw, 35);
    BOTH(L, w, vsext_vf2, a), BOTH(UL, uw, vzext_vf2, u), BOTH(L, w, vwmul, a, b), BOTH(L, w, vwmulsu, a, u);
    BOTH(L, w, vwadd_vv, a, b), BOTH(L, w, vwadd_wv, w, b), BOTH(L, w, vwsub_vx, a, -5), BOTH(L, w, vwsub_wv, w, b);
    BOTH(UL, uw, vwaddu_vx, u, -5), BOTH(UL, uw, vwaddu_wv, uw, u), BOTH(UL, uw, vwsubu_vv, v, u);
    BOTH(UL, uw, vwsubu_wv, uw, u), BOTH(UL, uw, vwmulu, u, u);
    ADDS_TO(I, vmacc, a, 7, b), ADDS_TO(I, vnmsac, a, c, b), ADDS_TO(I, vmadd, a, c, b), ADDS_TO(I, vnmsub, a, 7, b);
    ADDS_TO(L, vwmacc, w, a, b), ADDS_TO(UL, vwmaccu, uw, u, u), ADDS_TO(L, vwmaccsu, w, b, u);
    ADDS_TO(L, vwmaccus, w, -3u, b);
}

__attribute__((noinline)) static void reals(size_t vl) {
    INPUTS;
    FLOAT(vfadd), FLOAT(vfsub), FLOAT(vfmul), FLOAT(vfdiv), FLOAT(vfmin), FLOAT(vfmax), FLOAT(vfsgnj), FLOAT(vfsgnjn);
    FLOAT(vfsgnjx), BOTH(F, z, vfrsub, x, 3.0f), BOTH(F, z, vfrdiv, x, 3.0f), BOTH(F, z, vfneg, x);
    BOTH(F, z, vfsqrt, R(vfabs)(x, ALL)), BOTH(D, d, vfwadd_vv, x, y), BOTH(D, d, vfwadd_wv, d, y);
    BOTH(D, d, vfwsub_vf, x, 2.0f), BOTH(D, d, vfwsub_wv, d, y), BOTH(D, d, vfwmul, x, y);
    ADDS_TO(F, vfmacc, z, 2.5f, y), ADDS_TO(F, vfnmacc, z, x, y), ADDS_TO(F, vfmsac, z, x, y);
    ADDS_TO(F, vfnmsac, z, x, y), ADDS_TO(F, vfmadd, z, x, y), ADDS_TO(F, vfnmadd, z, x, y);
    ADDS_TO(F, vfmsub, z, x, y), ADDS_TO(F, vfnmsub, z, x, y), ADDS_TO(D, vfwmacc, d, x, y);
    ADDS_TO(D, vfwnmacc, d, x, y), ADDS_TO(D, vfwmsac, d, x, y), ADDS_TO(D, vfwnmsac, d, x, y);
    vfloat32m1_t wild = R(vreinterpret_f32m1)(a);
    BOTH(I, a, vfcvt_x, wild), BOTH(U, u, vfcvt_xu, wild), BOTH(I, a, vfcvt_x, x, __RISCV_FRM_RDN);
    BOTH(L, w, vfwcvt_x, x), BOTH(UL, uw, vfwcvt_xu, x), BOTH(I, a, vfncvt_x, d), BOTH(U, u, vfncvt_xu, d);
    BOTH(F, z, vfcvt_f, a), BOTH(F, z, vfcvt_f, u), BOTH(D, d, vfwcvt_f, a), BOTH(D, d, vfwcvt_f, u);
    BOTH(F, z, vfncvt_f, w), BOTH(F, z, vfncvt_f, uw), BOTH(F, x, vfncvt_f, d);
#ifdef WITH_RTZ
    BOTH(I, a, vfcvt_rtz_x, wild), BOTH(U, u, vfcvt_rtz_xu, x), BOTH(L, w, vfwcvt_rtz_x, x);
    BOTH(UL, uw, vfwcvt_rtz_xu, x), BOTH(I, a, vfncvt_rtz_x, d), BOTH(U, u, vfncvt_rtz_xu, d);
#endif
}

__attribute__((noinline)) static void masks(size_t vl) {
    INPUTS;
    TEST(vmseq, a, b), TEST(vmsne, a, -1), TEST(vmslt, a, b), TEST(vmsle, a, -1), TEST(vmsgt, a, b), TEST(vmsge, a, b);
    TEST(vmsltu, u, v), TEST(vmsleu, v, 4), TEST(vmsgtu, u, v), TEST(vmsgeu, v, u), TEST(vmfeq, x, x);
    TEST(vmfne, x, y), TEST(vmflt, x, y), TEST(vmfle, x, 0.0f), TEST(vmfgt, x, y), TEST(vmfge, x, y);
    M(R(vmand)(m, k, vl), ), M(R(vmnand)(m, k, vl), ), M(R(vmandn)(m, k, vl), ), M(R(vmor)(m, k, vl), );
    M(R(vmnor)(m, k, vl), ), M(R(vmorn)(m, k, vl), ), M(R(vmxor)(m, k, vl), ), M(R(vmxnor)(m, k, vl), );
    M(R(vmclr_m_b32)(vl), ), M(R(vmset_m_b32)(vl), ), TEST(vmsbf, k), TEST(vmsif, k), TEST(vmsof, k);
    SCALAR(R(vcpop)(k, vl));
    SCALAR(R(vcpop)(m, k, vl));
    SCALAR(R(vfirst)(k, vl));
    SCALAR(R(vfirst)(m, R(vmnot)(m, vl), vl));
}

__attribute__((noinline)) static void across_lanes(size_t vl) {
    INPUTS;
    vint64m1_t total = R(vmv_v_x_i64m1)(5, ALL);
    vfloat64m1_t real_total = R(vfmv_v_f_f64m1)(0.5, ALL);
    REDUCE(I, vredsum, a, b), REDUCE(I, vredand, a, b), REDUCE(I, vredor, c, c), REDUCE(I, vredxor, a, b);
    REDUCE(I, vredmin, a, b), REDUCE(I, vredmax, a, b), REDUCE(U, vredminu, u, u), REDUCE(U, vredmaxu, u, v);
    REDUCE(F, vfredmin, x, y), REDUCE(F, vfredmax, x, y), REDUCE(F, vfredusum, x, y), REDUCE(F, vfredosum, x, y);
    L(R(vwredsum)(a, total, vl), 1), UL(R(vwredsumu)(u, R(vreinterpret_u64m1)(total), vl), 1);
    D(R(vfwredusum)(x, real_total, vl), 1), D(R(vfwredosum)(m, x, real_total, vl), 1);
    I(R(vmerge_tu)(c, a, 9, m, vl), ALL), F(R(vfmerge)(x, 2.0f, m, vl), vl), I(R(vmv_v_tu)(a, b, vl), ALL);
    I(R(vmv_s_tu)(a, 3, vl), ALL), I(R(vmv_s_tu)(a, 3, 0), ALL), F(R(vfmv_s_f_f32m1)(3, vl), 1);
    SCALAR(R(vmv_x)(a));
    SCALAR(R(vfmv_f)(x));
    U(R(vid_tumu)(m, u, vl), ALL), BOTH(I, a, vslidedown, b, 2), ADDS_TO(I, vslideup, a, b, 1);
    BOTH(I, a, vslide1up, b, 8), BOTH(I, a, vslide1down, b, 8), BOTH(F, z, vfslide1up, x, 8.0f);
    BOTH(F, z, vfslide1down, x, 8.0f), BOTH(I, a, vrgather, b, 1), BOTH(I, a, vrgather, b, 999);
    BOTH(I, a, vrgather, b, v), BOTH(I, a, vrgatherei16, b, R(vncvt_x)(v, ALL));
}

int main(void) {
    size_t vl = R(vsetvl_e32m1)(ALL - 1);
    fill_inputs();
    SCALAR(R(vsetvlmax_e16mf4)() + 1000 * R(vsetvlmax_e8m8)());
    memory(vl), integers(vl), reals(vl), masks(vl), across_lanes(vl);
}
