/* The mean number of turns, as (1 + p1 + p1 p2 + ... + p1...pk) / (p1...pk).
 *
 * A stretch of squares is summed up by its product and the sum of its running products. Joining
 * neighbouring stretches is associative, so it can be done in a tree, a stretch to a lane.
 * Nothing is subtracted: the relative error is at most 3k roundings.
 *
 * Underflow needs no other route. The mean is at least 1 / product, so while it is finite no
 * product is below 2^-1024, and a multiplication loses at most two more bits, which the stated
 * bound allows for. A product of zero gives infinity. */

typedef struct { f64s sum, product; } Stretches;

/* Joins each pair of neighbours among a's stretches followed by b's. The order is kept. */
INLINE Stretches join(Stretches a, Stretches b) {
    f64s left = evens(a.product, b.product);
    return (Stretches){evens(a.sum, b.sum) + left * odds(a.sum, b.sum),
                       left * odds(a.product, b.product)};
}

/* Sets the top bit unless 0 < p <= 1. Doubles in that range are ordered as their bits are. */
#define OUT_OF_RANGE(p_bits) (((p_bits) - 1) | (0x3FF0000000000000 - (p_bits)))

INLINE Stretches load_squares(const double *from, u64s *faults) {
    f64s p = load64(from);
    __builtin_prefetch((const void *)((uintptr_t)from + 4096)); /* a batch's next row, often */
    *faults |= OUT_OF_RANGE((u64s)p);
    return (Stretches){p, p};
}

INLINE Stretches load_four(const double *from, u64s *faults) {
    Stretches part[4];
    UNROLL for (int i = 0; i < 4; i++) part[i] = load_squares(from + i * DOUBLES, faults);
    return join(join(part[0], part[1]), join(part[2], part[3]));
}

/* NaN if a probability is out of range. */
static double expected_turns(const double *p, size_t count) {
    const Stretches empty = {(f64s){0}, (f64s){0} + 1};
    Stretches all = empty;
    u64s faults = {0};
    size_t i = 0;
    for (; i + 8 * DOUBLES <= count; i += 8 * DOUBLES)
        all = join(all, join(load_four(p + i, &faults), load_four(p + i + 4 * DOUBLES, &faults)));
    for (; i + DOUBLES <= count; i += DOUBLES) all = join(all, load_squares(p + i, &faults));
    for (int left = DOUBLES; left > 1; left /= 2) all = join(all, empty);

    double sum = 1 + all.sum[0], product = all.product[0];
    uint64_t fault = 0, p_bits;
    for (int lane = 0; lane < DOUBLES; lane++) fault |= faults[lane];
    for (; i < count; i++) {
        memcpy(&p_bits, p + i, sizeof p_bits);
        fault |= OUT_OF_RANGE(p_bits);
        product *= p[i];
        sum += product;
    }
    return fault >> 63 ? NAN : sum / product;
}
