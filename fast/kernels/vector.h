/* Vector types of VECTOR_BYTES bytes, on which C's operators work lane by lane.
 *
 * Each path (avx512.c, avx2.c, portable.c) adds what the operators cannot say:
 *
 *   multiply_low(a, b)        64-bit products of the low 32 bits of each lane
 *   evens(a, b), odds(a, b)   every other double of a, then of b
 *   zip_low, zip_high         interleave 32-bit lanes, within each 16 bytes
 *   pair_low, pair_high       the same for doubles
 *   load_pieces(places)       16 bytes from each of PIECES places
 *   widen(floats)             DOUBLES floats from memory, as doubles
 *   look_up8(table, index)    table[index], for 16 entries repeated across the vector;
 *                             or the path defines NO_LOOK_UP8
 *   look_up32(table, index)   table[index], for up to SMALL_TABLE entries
 *   below32, below8           unsigned a < b, as a mask that takes & and ~
 *   pick32, pick8             mask ? a : b
 *   least32, most32           unsigned minimum and maximum
 *   bits(mask)                a 32-bit mask as an integer, lane 0 lowest
 *   compress(mask, a)         the chosen lanes, moved to the front
 *
 * Casts between lane widths are always undone by the opposite cast, so byte order is irrelevant.
 */
#include <math.h>
#include <string.h>

#include "api.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

typedef uint8_t u8s __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t u32s __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64s __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64s __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / 4, DOUBLES = VECTOR_BYTES / 8, PIECES = VECTOR_BYTES / 16 };

INLINE uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
INLINE uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* The address need not be valid, so it is not worked out as a pointer. */
INLINE void prefetch(const void *from, uintptr_t bytes) {
    __builtin_prefetch((const void *)((uintptr_t)from + bytes));
}

INLINE u8s all8(uint8_t value) { return (u8s){0} + value; }
INLINE u32s all32(uint32_t value) { return (u32s){0} + value; }
INLINE u64s all64(uint64_t value) { return (u64s){0} + value; }

INLINE u32s load32(const uint32_t *from) { u32s v; memcpy(&v, from, sizeof v); return v; }
INLINE f64s load64(const double *from) { f64s v; memcpy(&v, from, sizeof v); return v; }
INLINE void store32(uint32_t *to, u32s v) { memcpy(to, &v, sizeof v); }
INLINE void store64(double *to, f64s v) { memcpy(to, &v, sizeof v); }

INLINE f64s pick64(u64s mask, f64s a, f64s b) {
    return (f64s)((mask & (u64s)a) | (~mask & (u64s)b));
}
/* The leading 26 bits. The product of two such is exact. */
INLINE f64s leading(f64s a) { return (f64s)((u64s)a & all64(~0ULL << 27)); }

#if VECTOR_BYTES < 64 /* Without mask registers, a mask is a vector of all-ones and zeros. */
typedef u32s mask32;
typedef u8s mask8;
INLINE mask32 below32(u32s a, u32s b) { return (mask32)(a < b); }
INLINE mask8 below8(u8s a, u8s b) { return (mask8)(a < b); }
INLINE u32s pick32(mask32 mask, u32s a, u32s b) { return b + (mask & (a - b)); }
INLINE u8s pick8(mask8 mask, u8s a, u8s b) { return b + (mask & (a - b)); }
#endif
