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

/* Doubles from 0 up are ordered as their bits are, so 0 < p <= 1 if p's bits less one are below
 * those of 1. The upper halves decide that, and `worst` keeps the greatest in each lane. */
INLINE f64s watch(f64s p, u32s *worst) {
    *worst = most32(*worst, (u32s)((u64s)p - 1));
    return p;
}

INLINE int in_range(u32s worst) {
    return !bits(below32((u32s)all64(0x3FEFFFFFFFFFFFFF), worst));
}

/* `single` is a constant wherever these are inlined. */
INLINE double load_square(const char *from, int single) {
    return single ? *(const float *)from : *(const double *)from;
}

INLINE f64s load_squares(const char *from, int single) {
    return single ? widen((const float *)from) : load64((const double *)from);
}

/* Takes in `count` more squares, one by one. */
INLINE int extend(double *sum, double *product, const char *from, ptrdiff_t stride, size_t count,
                  int single) {
    int valid = 1;
    for (size_t i = 0; i < count; i++) {
        const double p = load_square(from + (ptrdiff_t)i * stride, single);
        valid &= (p > 0) & (p <= 1);
        *sum += *product *= p;
    }
    return valid;
}

INLINE Stretches load_vector(const char *from, size_t vector, int single, u32s *worst) {
    from += vector * VECTOR_BYTES >> single;
    __builtin_prefetch((const void *)((uintptr_t)from + 4096)); /* a batch's next row, often */
    const f64s p = watch(load_squares(from, single), worst);
    return (Stretches){p, p};
}

INLINE Stretches load_four(const char *from, size_t vector, int single, u32s *worst) {
    Stretches part[4];
    UNROLL for (int i = 0; i < 4; i++) part[i] = load_vector(from, vector + i, single, worst);
    return join(join(part[0], part[1]), join(part[2], part[3]));
}

/* Of squares that lie side by side. NaN if a probability is out of range. */
INLINE double mean_along(const char *p, size_t count, int single) {
    const Stretches empty = {(f64s){0}, (f64s){0} + 1};
    const size_t size = single ? 4 : 8, vectors = count < 4 * DOUBLES ? 0 : count / DOUBLES;
    Stretches all = empty;
    u32s worst = {0};
    size_t v = 0;
    for (; v + 8 <= vectors; v += 8)
        all = join(all, join(load_four(p, v, single, &worst), load_four(p, v + 4, single, &worst)));
    for (; v + 4 <= vectors; v += 4) all = join(all, load_four(p, v, single, &worst));
    for (; v < vectors; v++) all = join(all, load_vector(p, v, single, &worst));
    for (int left = DOUBLES; vectors && left > 1; left /= 2) all = join(all, empty);

    double sum = 1 + all.sum[0], product = all.product[0];
    const size_t taken = vectors * DOUBLES;
    const int valid = extend(&sum, &product, p + taken * size, size, count - taken, single);
    return valid && in_range(worst) ? sum / product : NAN;
}

static double expected_turns(const double *p, size_t count) {
    return mean_along((const char *)p, count, 0);
}
