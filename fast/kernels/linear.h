/* The two inner loops of the exact odds. */

enum { TILE = 8 * DOUBLES, STRIDE = 4 * DOUBLES };

/* out[i] += the sum over j of a[j] b[first + i - j], for i below count rounded up to PADDING.
 * b has PADDING zeros on either side. A vector of b meets four entries of a for each load, so the
 * multipliers are kept busy. */
static void convolve(const double *a, ptrdiff_t a_count, const double *b, ptrdiff_t b_count,
                     ptrdiff_t first, double *out, ptrdiff_t count) {
    for (; count > 0; count -= TILE, first += TILE, out += TILE) {
        f64s sums[8] = {{0}};
        ptrdiff_t j = first < b_count ? 0 : first - b_count + 1;
        const ptrdiff_t end = first + TILE < a_count ? first + TILE : a_count;
        for (; j + STRIDE <= end; j += STRIDE)
            for (ptrdiff_t at = j; at < j + DOUBLES; at++)
                UNROLL for (int loaded = -3; loaded < 8; loaded++) {
                    const f64s from_b = load64(b + (first - at + loaded * DOUBLES));
                    UNROLL for (int k = 0; k < 4; k++)
                        if (0 <= loaded + k && loaded + k < 8)
                            sums[loaded + k] += a[at + k * DOUBLES] * from_b;
                }
        for (; j < end; j++)
            UNROLL for (int v = 0; v < 8; v++)
                sums[v] += a[j] * load64(b + (first - j + v * DOUBLES));
        UNROLL for (int v = 0; v < 8; v++)
            store64(out + v * DOUBLES, load64(out + v * DOUBLES) + sums[v]);
    }
}

/* to[i] = p from[i] + q from[i + 1], for i below count rounded up to a whole vector. */
static void blend(const double *from, double *to, size_t count, double p, double q) {
    for (size_t i = 0; i < count; i += DOUBLES)
        store64(to + i, p * load64(from + i) + q * load64(from + i + 1));
}
