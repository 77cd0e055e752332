/* Stands in for the compiler's header, so that any x86-64 CPU can run the AVX-512 path.
 * `make test-avx512` uses it. Needs SIMDe. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

typedef uint16_t __mmask16;
typedef uint64_t __mmask64;

#ifndef _mm512_cvtps_pd
static inline __m512d _mm512_cvtps_pd(__m256 floats) {
    __m512d doubles;
    for (int lane = 0; lane < 8; lane++) doubles[lane] = floats[lane];
    return doubles;
}
#endif

#ifndef _mm512_cmplt_epu32_mask
#define _mm512_cmplt_epu32_mask(a, b) ((__mmask16)~simde_mm512_cmpge_epu32_mask(a, b))
#endif
