/* Dense chains in plain doubles. Every entry is from 0 up, and a row goes on with ROW_PADDING
 * zeros. */

/* The sum of a row as out[0] + out[1], to 100 bits; then whether an entry is negative, and how many are not 0. */
static void survey_row(const double *row, ptrdiff_t count, double out[4]) {
    f64s high = {0}, low = {0};
    u64s negative = {0}, filled = {0};
    for (ptrdiff_t j = 0; j < count; j += DOUBLES) {
        const f64s entry = load64(row + j), sum = high + entry, added = sum - high;
        low += (high - (sum - added)) + (entry - added), high = sum;
        negative |= (u64s)(entry < 0), filled -= (u64s)(entry != 0);
    }
    out[0] = out[1] = out[2] = out[3] = 0;
    for (int lane = 0; lane < DOUBLES; lane++) {
        const double sum = out[0] + high[lane], added = sum - out[0];
        out[1] += (out[0] - (sum - added)) + (high[lane] - added) + low[lane], out[0] = sum;
        out[2] += negative[lane] != 0, out[3] += (int64_t)filled[lane];
    }
}

/* The vector that holds entry `from` of a row, with 0 in its lanes before that entry. */
INLINE f64s from_entry(const double *row, ptrdiff_t from) {
    static const uint64_t KEEP[16] = {0, 0, 0, 0, 0, 0, 0, 0, ~0ULL, ~0ULL, ~0ULL, ~0ULL,
                                      ~0ULL, ~0ULL, ~0ULL, ~0ULL};
    u64s keep;
    memcpy(&keep, KEEP + 8 - from % DOUBLES, sizeof keep);
    return (f64s)((u64s)load64(row + from / DOUBLES * DOUBLES) & keep);
}

/* to[j] += factor row[j], from one entry up to `end` rounded up to a whole vector. */
INLINE void add_multiple(double *to, double factor, const double *row, ptrdiff_t from,
                         ptrdiff_t end) {
    ptrdiff_t j = from / DOUBLES * DOUBLES;
    store64(to + j, load64(to + j) + factor * from_entry(row, from));
    for (j += DOUBLES; j < end; j += DOUBLES)
        store64(to + j, load64(to + j) + factor * load64(row + j));
}

/* The sum of row[j] x[j], over the same entries. */
INLINE double product_from(const double *row, const double *x, ptrdiff_t from, ptrdiff_t end) {
    ptrdiff_t j = from / DOUBLES * DOUBLES;
    f64s sum = from_entry(row, from) * load64(x + j), other = {0};
    for (j += DOUBLES; j + DOUBLES < end; j += 2 * DOUBLES) {
        other += load64(row + j) * load64(x + j);
        sum += load64(row + j + DOUBLES) * load64(x + j + DOUBLES);
    }
    if (j < end) other += load64(row + j) * load64(x + j);
    return lanes_sum(sum + other);
}

/* Takes the pivots from `first` up to `last` out of the rows from `top` up to `bottom`, in the
 * columns before `end`. A pivot that is among those rows is first divided by the sum of its later
 * entries, and `inverses` gets 1 over that sum. Returns 0 if a sum is too small. */
static int eliminate(double *a, ptrdiff_t stride, ptrdiff_t top, ptrdiff_t bottom, ptrdiff_t first,
                     ptrdiff_t last, ptrdiff_t end, double *inverses) {
    for (ptrdiff_t k = first; k < last && k + 1 < end; k++) {
        double *const pivot = a + k * stride;
        const ptrdiff_t head = (k + 1) / DOUBLES * DOUBLES;
        if (k >= top) {
            f64s sum = from_entry(pivot, k + 1);
            for (ptrdiff_t j = head + DOUBLES; j < end; j += DOUBLES) sum += load64(pivot + j);
            if (!(lanes_sum(sum) > 1e-100)) return 0;
            const double inverse = inverses[k] = 1 / lanes_sum(sum);
            const f64s later = from_entry(pivot, k + 1);
            store64(pivot + head, (load64(pivot + head) - later) + inverse * later);
            for (ptrdiff_t j = head + DOUBLES; j < end; j += DOUBLES)
                store64(pivot + j, inverse * load64(pivot + j));
        }
        for (ptrdiff_t i = k + 1 > top ? k + 1 : top; i < bottom; i++)
            if (a[i * stride + k]) add_multiple(a + i * stride, a[i * stride + k], pivot, k + 1, end);
    }
    return 1;
}

/* Turns r into x, by the factors that `eliminate` leaves. x and `work` are padded as a row is, and
 * `work` is all 0. */
static void substitute(const double *a, ptrdiff_t stride, ptrdiff_t size, const double *inverses,
                       double *x, double *work, int transposed) {
    if (transposed) {
        for (ptrdiff_t k = 0; k + 1 < size; k++)
            if (x[k]) add_multiple(x, x[k], a + k * stride, k + 1, size);
        memcpy(work, x, size * sizeof(double));
        for (ptrdiff_t k = size - 1; k >= 0; k--) /* which spoils only entries that are done with */
            add_multiple(work, x[k] = work[k] * inverses[k], a + k * stride, 0, k);
    } else {
        for (ptrdiff_t k = 0; k < size; k++)
            work[k] = (x[k] + product_from(a + k * stride, work, 0, k)) * inverses[k];
        for (ptrdiff_t k = size - 1; k >= 0; k--)
            x[k] = work[k] + product_from(a + k * stride, x, k + 1, size);
    }
    memset(work, 0, (size + DOUBLES) * sizeof(double));
    memset(x + size, 0, DOUBLES * sizeof(double));
}

/* high + low += x a, for a square a, to within 2^-76 for each row. */
static void multiply_exactly(const double *x, const double *a, ptrdiff_t stride, ptrdiff_t size,
                             double *high, double *low) {
    for (ptrdiff_t i = 0; i < size; i++) {
        const f64s whole = x[i] - (f64s){0}, head = leading(whole);
        for (ptrdiff_t j = 0; x[i] && j < size; j += DOUBLES) {
            const f64s entry = load64(a + i * stride + j), top = leading(entry);
            const f64s most = head * top, before = load64(high + j);
            const f64s sum = before + most, added = sum - before;
            const f64s rest = (whole - head) * top + whole * (entry - top);
            store64(low + j, load64(low + j) + (rest + ((before - (sum - added)) + (most - added))));
            store64(high + j, sum);
        }
    }
}

/* c = a b, for a square b. Each sum keeps what its additions lose, so that an entry is within three
 * roundings, however many terms it has. */
static void multiply_compensated(const double *a, const double *b, double *c, ptrdiff_t rows,
                                 ptrdiff_t size, ptrdiff_t stride) {
    enum { WIDE = DOUBLES < 4 ? 4 : ROW_PADDING / DOUBLES };
    for (ptrdiff_t j = 0; j < size; j += WIDE * DOUBLES)
        for (ptrdiff_t row = 0; row < rows * stride; row += stride) {
            f64s sums[WIDE] = {{0}}, lost[WIDE] = {{0}};
            for (ptrdiff_t k = 0; k < size; k++) {
                const double factor = a[row + k];
                if (!factor) continue;
                UNROLL for (int v = 0; v < WIDE; v++) {
                    const f64s entry = load64(b + k * stride + j + v * DOUBLES);
                    const f64s sum = sums[v] + factor * entry;
                    lost[v] += factor * entry - (sum - sums[v]), sums[v] = sum;
                }
            }
            UNROLL for (int v = 0; v < WIDE; v++) store64(c + row + j + v * DOUBLES, sums[v] + lost[v]);
        }
}
