/* The two inner loops of the exact odds. */

static double dot(const double *a, const double *b, size_t count) {
    f64s sums[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * DOUBLES <= count; i += 4 * DOUBLES)
        UNROLL for (int k = 0; k < 4; k++)
            sums[k] += load64(a + i + k * DOUBLES) * load64(b + i + k * DOUBLES);
    for (; i + DOUBLES <= count; i += DOUBLES) sums[0] += load64(a + i) * load64(b + i);
    double sum = 0;
    for (; i < count; i++) sum += a[i] * b[i];
    f64s lanes = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (int left = DOUBLES; left > 1; left /= 2) lanes = evens(lanes, lanes) + odds(lanes, lanes);
    return sum + lanes[0];
}

/* to[i] = p from[i] + q from[i + 1], for i below count rounded up to a whole vector. */
static void blend(const double *from, double *to, size_t count, double p, double q) {
    for (size_t i = 0; i < count; i += DOUBLES)
        store64(to + i, p * load64(from + i) + q * load64(from + i + 1));
}
