/* Every SVE intrinsic that the reader maps, in each form of predication. */
#include "report.h"
#include <arm_sve.h>

#define ALL svptrue_b8()
#define DONE(...) ((void)(__VA_ARGS__), report(#__VA_ARGS__, 4 * svcntb()))
#define ON(mask, value) DONE(svst1(mask, (uint32_t *)out, svreinterpret_u32(value)))
#define V(value) ON(ALL, value)
#define M(value) DONE(svst1(value, out, svdup_u8(1)))
#define FORMS(name, ...) ON(m, sv##name##_x(m, __VA_ARGS__)), V(sv##name##_m(m, __VA_ARGS__))
#define UNARY(name, old, operand)                                                                                      \
    ON(m, sv##name##_x(m, operand)), V(sv##name##_m(old, m, operand)), V(sv##name##_z(m, operand))

#define INPUTS                                                                                                         \
    svint32_t a = svld1(ALL, (int32_t *)noise), b = svld1(ALL, (int32_t *)noise + 56), c = svld1(ALL, small);          \
    svuint32_t u = svreinterpret_u32(a), v = svreinterpret_u32(c);                                                     \
    svint64_t w = svld1(ALL, (int64_t *)noise + 9);                                                                    \
    svfloat32_t x = svld1(ALL, floats), y = svld1(ALL, floats + 70), z = svld1(ALL, floats + 140);                     \
    svfloat64_t d = svcvt_f64_z(ALL, z);                                                                               \
    svbool_t m = svcmpne(ALL, c, 0), k = svcmplt(ALL, b, 0)

__attribute__((noinline)) static void memory(void) {
    INPUTS;
    int32_t *from = (int32_t *)noise + 100, *to = (int32_t *)out;
    svint32_t steps = svindex_s32(4, 8);
    svuint32_t picks = svindex_u32(1, 3);
    svint64_t wide_steps = svindex_s64(0, 16), wide_picks = svindex_s64(1, 2);
    V(svld1_vnum(m, from, 1)), V(svldnt1(m, from)), V(svld1sh_s32(m, (int16_t *)from)), DONE(svstnt1(m, to, a));
    DONE(svst1b(m, (int8_t *)to, a)), DONE(svst2(ALL, to, svld2(m, from))), DONE(svst3(k, to, svld3(m, from)));
    volatile svint32x2_t kept = svcreate2(a, b);
    volatile svbool_t kept_mask = k;
    ON(kept_mask, svget2(kept, 1));
    DONE(svst4(m, to, svset4(svld4(ALL, from), 2, a)));
    V(svld1_gather_offset(m, from, steps)), V(svld1_gather_offset(m, from, svreinterpret_u32(steps)));
    V(svld1_gather_index(m, from, svneg_x(ALL, c))), V(svld1_gather_index(m, from, picks));
    V(svld1_gather_offset(m, (int64_t *)from, wide_steps)), V(svld1_gather_index(m, (int64_t *)from, wide_picks));
    DONE(svst1_scatter_offset(m, to, steps, a)), DONE(svst1_scatter_offset(m, to, svreinterpret_u32(steps), a));
    DONE(svst1_scatter_index(m, to, svreinterpret_s32(picks), a)), DONE(svst1_scatter_index(m, to, picks, a));
    DONE(svst1_scatter_offset(m, (int64_t *)to, wide_steps, w));
    DONE(svst1_scatter_index(m, (int64_t *)to, wide_picks, w));
}

__attribute__((noinline)) static void integers(void) {
    INPUTS;
    FORMS(add, a, b), FORMS(sub, a, 5), FORMS(subr, a, b), FORMS(mul, a, b), FORMS(mulh, a, b), FORMS(mulh, u, u);
    V(svdiv_m(ALL, a, c)), FORMS(div, a, -1), FORMS(div, u, v), FORMS(divr, c, a), FORMS(divr, v, u);
    FORMS(min, a, b), FORMS(min, u, v), FORMS(max, a, b), FORMS(max, u, v), FORMS(abd, a, b), FORMS(abd, u, v);
    FORMS(and, a, b), FORMS(orr, a, b), FORMS(eor, a, b), FORMS(bic, a, b), V(svadd_z(m, a, b));
    FORMS(lsl, a, v), FORMS(lsr, u, v), FORMS(asr, a, v), FORMS(asrd, a, 3), V(svasrd_m(m, a, 32));
    FORMS(mla, a, b, c), FORMS(mls, a, b, c), FORMS(mad, a, b, c), FORMS(msb, a, b, c);
    V(svqadd(a, b)), V(svqadd(u, u)), V(svqsub(a, b)), V(svqsub(v, u));
    V(svdot(c, svreinterpret_s8(a), svreinterpret_s8(b))), V(svdot(v, svreinterpret_u8(a), svreinterpret_u8(b)));
    UNARY(neg, b, a), UNARY(not, b, a), UNARY(cnot, b, c), UNARY(abs, b, a), UNARY(cnt, u, a), UNARY(clz, u, c);
    UNARY(revb, b, a), UNARY(rbit, b, a), UNARY(extb, b, a), UNARY(exth, b, a), UNARY(extb, v, u), UNARY(exth, v, u);
    V(svextw_z(m, w)), V(svextw_z(m, svreinterpret_u64(w)));
}

__attribute__((noinline)) static void reals(void) {
    INPUTS;
    FORMS(add, x, y), FORMS(sub, x, y), FORMS(subr, x, 2.0f), FORMS(mul, x, y), FORMS(div, x, y), FORMS(divr, x, y);
    FORMS(min, x, y), FORMS(max, x, y), FORMS(minnm, x, y), FORMS(maxnm, x, y), FORMS(abd, x, y);
    FORMS(mla, x, y, z), FORMS(mls, x, y, z), FORMS(nmla, x, y, z), FORMS(nmls, x, y, z);
    FORMS(mad, x, y, z), FORMS(msb, x, y, z), FORMS(nmad, x, y, z), FORMS(nmsb, x, y, z);
    UNARY(neg, y, x), UNARY(abs, y, x), UNARY(sqrt, y, svabs_x(ALL, x)), UNARY(rinta, y, x), UNARY(rinti, y, x);
    UNARY(rintm, y, x), UNARY(rintn, y, x), UNARY(rintp, y, x), UNARY(rintx, y, x), UNARY(rintz, y, x);
    UNARY(cvt_f32, y, a), UNARY(cvt_f32, y, u), UNARY(cvt_s32, b, svreinterpret_f32(a)), UNARY(cvt_u32, u, x);
    V(svcvt_f32_m(x, m, d)), V(svcvt_f64_m(d, m, x)), V(svcvt_f64_z(m, a)), V(svcvt_s32_m(a, m, d));
    V(svcvt_f32_z(m, w)), V(svcvt_s64_z(m, x));
}

__attribute__((noinline)) static void masks(int32_t three) {
    INPUTS;
    M(svcmpeq(m, a, b)), M(svcmpgt(m, a, b)), M(svcmpge(m, a, -1)), M(svcmpgt(m, u, v)), M(svcmple(m, v, 4));
    M(svcmpeq(m, x, x)), M(svcmpne(m, x, y)), M(svcmplt(m, x, y)), M(svcmpge(m, x, y)), M(svacgt(m, x, y));
    M(svacge(m, x, y)), M(svcmpuo(m, x, svreinterpret_f32(a)));
    svbool_t p = svcmplt(ALL, svreinterpret_s8(a), 0), q = svcmplt(ALL, svreinterpret_s8(b), 0);
    M(svand_z(p, q, m)), M(svnand_z(p, q, m)), M(svbic_z(p, q, m)), M(svorr_z(p, q, m)), M(svnor_z(p, q, m));
    M(svorn_z(p, q, m)), M(sveor_z(p, q, m)), M(svsel(p, q, m)), M(svunpklo(p)), M(svunpkhi(p));
    M(svbrkb_z(p, q)), M(svbrka_z(p, q)), M(svbrkb_m(m, p, q)), M(svbrka_m(m, p, q));
    M(svptrue_b16()), M(svptrue_pat_b8(SV_VL7)), M(svptrue_pat_b32(SV_VL16)), M(svptrue_pat_b16(SV_MUL3));
    M(svwhilelt_b32(-three, -1)), M(svwhilelt_b8(three, -1)), M(svwhilelt_b16((uint64_t)three, (uint64_t)8));
    M(svwhilele_b8(-three, 1)), M(svwhilele_b8((uint32_t)three, 9u)), M(svdup_b16(three));
    SCALAR(svcntp_b32(m, k));
    SCALAR(svcnth() + 1000 * svcntd_pat(SV_POW2) + 1000000 * svcntw_pat(SV_VL8));
    SCALAR(svptest_any(m, k) + 2 * svptest_any(m, svnot_z(ALL, m)));
    SCALAR(svptest_first(p, q) + 2 * svptest_first(p, p) + 4 * svptest_first(svpfalse(), p));
    SCALAR(svptest_last(p, q) + 2 * svptest_last(p, p) + 4 * svptest_last(ALL, m));
}

__attribute__((noinline)) static void across_lanes(void) {
    INPUTS;
    SCALAR(svaddv(m, a) + 3 * svaddv(m, u));
    SCALAR(svminv(m, a) ^ svminv(m, u) >> 1 ^ svmaxv(m, a) >> 2 ^ svmaxv(m, u) >> 3);
    SCALAR(svandv(m, a) ^ svorv(m, c) << 3 ^ sveorv(m, b));
    SCALAR(svaddv(m, x) + 1024 * svadda(m, 0.5f, y));
    SCALAR(svminv(m, x) + 1024 * svmaxv(m, x));
    SCALAR(svminnmv(m, x) + 1024 * svmaxnmv(m, x));
    SCALAR(svlastb(m, a) ^ svlastb(svpfalse(), b));
    SCALAR(svlasta(k, a) ^ svlasta(ALL, b));
    V(svdup_s32_m(a, m, 7)), V(svsel(m, a, b)), V(svrev(a)), V(svext(a, b, 1)), V(svext(a, b, 6)), V(svinsr(a, 9));
    V(svtbl(a, v)), V(svdup_lane(a, 2)), V(svzip1(a, b)), V(svzip2(a, b)), V(svuzp1(a, b)), V(svuzp2(a, b));
    SCALAR(svclastb(m, 5, a) ^ svclastb(svpfalse(), 7, b) ^ svclasta(k, 9, a) ^ svclasta(svpfalse(), 11, b));
    V(svclastb(m, b, a)), V(svclasta(k, b, a)), V(svclasta(svpfalse(), b, a));
    V(svsplice(k, a, b)), V(svsplice(ALL, a, b)), V(svsplice(svpfalse(), a, b));
    V(svdupq_lane(a, 1)), V(svdupq_s32(1, 2, 3, small[1])), V(svld1rq(m, small + 3));
    V(svmul_lane(x, y, 3)), V(svmla_lane(x, y, z, 1)), V(svmls_lane(x, y, z, 0));
    V(svtrn1(a, b)), V(svtrn2(a, b)), V(svunpklo(a)), V(svunpkhi(a)), V(svunpklo(u)), V(svunpkhi(u));
}

int main(void) {
    fill_inputs();
    memory(), integers(), reals(), masks(3), across_lanes();
}
