/* The portable path: 16-byte vectors, which the compiler maps to whatever the CPU has.
 * Every x86-64 has SSE2 and every 64-bit Arm has NEON, so they need no run-time test. */
#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__AARCH64EL__)
#include <arm_neon.h>
#endif

#define VECTOR_BYTES 16
#include "vector.h"

INLINE u64s multiply_low(u64s a, u64s b) {
#if defined(__SSE2__)
    return (u64s)_mm_mul_epu32((__m128i)a, (__m128i)b);
#elif defined(__AARCH64EL__)
    return (u64s)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}
INLINE f64s evens(f64s a, f64s b) { return (f64s){a[0], b[0]}; }
INLINE f64s odds(f64s a, f64s b) { return (f64s){a[1], b[1]}; }
INLINE u32s zip_low(u32s a, u32s b) { return (u32s){a[0], b[0], a[1], b[1]}; }
INLINE u32s zip_high(u32s a, u32s b) { return (u32s){a[2], b[2], a[3], b[3]}; }
INLINE f64s pair_low(f64s a, f64s b) { return evens(a, b); }
INLINE f64s pair_high(f64s a, f64s b) { return odds(a, b); }
INLINE u32s load_pieces(const void *const at[PIECES]) { return load32(at[0]); }
INLINE f64s widen(const float *from) { return (f64s){from[0], from[1]}; }
#if defined(__AARCH64EL__)
INLINE u8s look_up8(u8s table, u8s index) {
    return (u8s)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)index);
}
#else
#define NO_LOOK_UP8
#endif
enum { SMALL_TABLE = 0 }; /* no instruction does it, so it has no advantage */
INLINE u32s look_up32(const uint32_t *table, u32s index) {
    return (u32s){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}
INLINE u32s least32(u32s a, u32s b) { return pick32(below32(a, b), a, b); }
INLINE u32s most32(u32s a, u32s b) { return pick32(below32(a, b), b, a); }
INLINE uint32_t bits(mask32 mask) {
#if defined(__SSE2__)
    return _mm_movemask_ps((__m128)mask);
#else
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}
INLINE u32s compress(mask32 mask, u32s a) {
    uint32_t kept[LANES] = {0}, count = 0;
    for (int lane = 0; lane < LANES; lane++) {
        kept[count] = a[lane];
        count += mask[lane] & 1;
    }
    return load32(kept);
}

#include "all.h"
const Kernels portable_kernels = KERNELS("portable");
