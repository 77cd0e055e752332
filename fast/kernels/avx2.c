/* The AVX2 path: the primitives of vector.h, then every kernel built on them. */
#if defined(__x86_64__) && !defined(EMULATE_AVX512)
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi,bmi2,popcnt"))), \
                             apply_to = function)
#else
#pragma GCC target("avx2,fma,bmi,bmi2,popcnt")
#endif

#define VECTOR_BYTES 32
#include "vector.h"

#define M(vector) ((__m256i)(vector))

INLINE u64s multiply_low(u64s a, u64s b) { return (u64s)_mm256_mul_epu32(M(a), M(b)); }
INLINE f64s evens(f64s a, f64s b) { return _mm256_permute4x64_pd(_mm256_unpacklo_pd(a, b), 0xD8); }
INLINE f64s odds(f64s a, f64s b) { return _mm256_permute4x64_pd(_mm256_unpackhi_pd(a, b), 0xD8); }
INLINE u32s zip_low(u32s a, u32s b) { return (u32s)_mm256_unpacklo_epi32(M(a), M(b)); }
INLINE u32s zip_high(u32s a, u32s b) { return (u32s)_mm256_unpackhi_epi32(M(a), M(b)); }
INLINE f64s pair_low(f64s a, f64s b) { return _mm256_unpacklo_pd(a, b); }
INLINE f64s pair_high(f64s a, f64s b) { return _mm256_unpackhi_pd(a, b); }
INLINE u32s load_pieces(const void *const at[PIECES]) {
    return (u32s)_mm256_set_m128i(_mm_loadu_si128(at[1]), _mm_loadu_si128(at[0]));
}
INLINE f64s widen(const float *from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }
INLINE u8s look_up8(u8s table, u8s index) { return (u8s)_mm256_shuffle_epi8(M(table), M(index)); }
enum { SMALL_TABLE = LANES };
INLINE u32s look_up32(const uint32_t *table, u32s index) {
    return (u32s)_mm256_permutevar8x32_epi32(M(load32(table)), M(index));
}
INLINE u32s least32(u32s a, u32s b) { return (u32s)_mm256_min_epu32(M(a), M(b)); }
INLINE u32s most32(u32s a, u32s b) { return (u32s)_mm256_max_epu32(M(a), M(b)); }
INLINE uint32_t bits(mask32 mask) { return _mm256_movemask_ps((__m256)mask); }

/* For each mask, the numbers of its set lanes, a byte each. A table, because PEXT would do it
 * in one step but takes hundreds of cycles on AMD before Zen 3. */
#define ORDER1(rest, lane) rest, (rest) << 8 | (lane)
#define ORDER2(rest, lane) ORDER1(rest, lane - 1), ORDER1((rest) << 8 | (lane), lane - 1)
#define ORDER3(rest, lane) ORDER2(rest, lane - 1), ORDER2((rest) << 8 | (lane), lane - 1)
#define ORDER4(rest, lane) ORDER3(rest, lane - 1), ORDER3((rest) << 8 | (lane), lane - 1)
#define ORDER5(rest, lane) ORDER4(rest, lane - 1), ORDER4((rest) << 8 | (lane), lane - 1)
#define ORDER6(rest, lane) ORDER5(rest, lane - 1), ORDER5((rest) << 8 | (lane), lane - 1)
#define ORDER7(rest, lane) ORDER6(rest, lane - 1), ORDER6((rest) << 8 | (lane), lane - 1)
static const uint64_t SET_LANES[256] = {ORDER7(0ULL, 6), ORDER7(7ULL, 6)};

INLINE u32s compress(mask32 mask, u32s a) {
    __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(SET_LANES[bits(mask)]));
    return (u32s)_mm256_permutevar8x32_epi32(M(a), order);
}

#include "all.h"
const Kernels avx2_kernels = KERNELS("avx2");

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
