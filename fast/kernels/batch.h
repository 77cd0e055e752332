/* The means of many boards, by the formula of mean.h. Each function says whether every
 * probability was in range.
 *
 * A long row that lies side by side is a job for mean.h. Otherwise a lane takes a row. */

enum {
    LONG_ROW = 32 * DOUBLES, /* from here on, the tree's fixed cost no longer shows */
    BAND = 2 * DOUBLES,      /* rows that are worked together, to hide a multiplication's latency */
    PANEL = 1024,            /* rows whose sums and products stay in the first cache */
    PASS = 8,                /* columns that are read together, as many as a prefetcher follows */
};

INLINE void step(Stretches *rows, f64s p) { rows->sum += rows->product *= p; }

INLINE const char *row_at(const Batch *batch, size_t row) {
    return batch->data + (ptrdiff_t)row * batch->row_stride;
}

/* Where columns lie side by side, as in Fortran order. `rows` is a multiple of DOUBLES. */
INLINE int means_down_columns(const Batch batch, size_t rows, double *out, int single) {
    Stretches panel[PANEL / DOUBLES];
    u32s worst = {0};
    for (size_t top = 0; top < rows; top += PANEL)
        for (size_t left = 0; left < batch.columns; left += PASS) {
            const size_t width = smaller(PASS, batch.columns - left);
            const char *from = row_at(&batch, top) + (ptrdiff_t)left * batch.column_stride;
            for (size_t v = 0; v < smaller(PANEL, rows - top) / DOUBLES; v++) {
                Stretches now = left ? panel[v] : (Stretches){(f64s){0} + 1, (f64s){0} + 1};
                for (ptrdiff_t column = 0; column < (ptrdiff_t)width; column++) {
                    const char *at = from + column * batch.column_stride + (v * VECTOR_BYTES >> single);
                    __builtin_prefetch((const void *)((uintptr_t)at + 512));
                    step(&now, watch(load_squares(at, single), &worst));
                }
                if (left + width < batch.columns) panel[v] = now;
                else store64(out + top + v * DOUBLES, now.sum / now.product);
            }
        }
    return in_range(worst);
}

/* Two neighbouring columns of DOUBLES rows. */
INLINE void load_two_columns(const char *from, ptrdiff_t stride, f64s *first, f64s *second) {
    const void *even[PIECES], *odd[PIECES];
    UNROLL for (int i = 0; i < PIECES; i++) {
        even[i] = from + 2 * i * stride;
        odd[i] = from + (2 * i + 1) * stride;
    }
    const f64s a = (f64s)load_pieces(even), b = (f64s)load_pieces(odd);
    *first = pair_low(a, b);
    *second = pair_high(a, b);
}

/* Where each row has two or more doubles side by side. `rows` is a multiple of BAND. */
static int means_across_rows(const char *from, ptrdiff_t stride, size_t rows, size_t columns,
                             double *out) {
    u32s worst = {0};
    for (; rows; rows -= BAND, from += BAND * stride, out += BAND) {
        Stretches band[2];
        f64s first, second;
        UNROLL for (int v = 0; v < 2; v++) {
            load_two_columns(from + v * DOUBLES * stride, stride, &first, &second);
            band[v] = (Stretches){1 + first, watch(first, &worst)};
            if (columns % 2 == 0) step(&band[v], watch(second, &worst));
        }
        for (size_t column = 2 - columns % 2; column < columns; column += 2) {
            UNROLL for (int line = 0; line < BAND / 4; line++) /* as much as this step reads */
                __builtin_prefetch((const void *)((uintptr_t)from + 2048 + BAND * (stride + 8 * column) + 64 * line));
            UNROLL for (int v = 0; v < 2; v++) {
                load_two_columns(from + v * DOUBLES * stride + 8 * column, stride, &first, &second);
                step(&band[v], watch(first, &worst));
                step(&band[v], watch(second, &worst));
            }
        }
        UNROLL for (int v = 0; v < 2; v++) store64(out + v * DOUBLES, band[v].sum / band[v].product);
    }
    return in_range(worst);
}

/* Short rows of any other layout are first copied to doubles, a few at a time. */
INLINE int means_of_copies(const Batch batch, size_t rows, double *out, int single) {
    double copy[BAND * LONG_ROW];
    const size_t columns = batch.columns, size = single ? 4 : 8;
    const size_t most = LONG_ROW / columns * BAND;
    const int packed = batch.column_stride == (ptrdiff_t)size && batch.row_stride == (ptrdiff_t)(size * columns);
    int valid = 1;
    for (size_t top = 0; top < rows; top += most) {
        const size_t count = smaller(most, rows - top);
        const char *from = row_at(&batch, top);
        for (size_t i = 0; packed && i < count * columns; i += DOUBLES) {
            __builtin_prefetch((const void *)((uintptr_t)from + i * size + 4096));
            store64(copy + i, load_squares(from + i * size, single));
        }
        for (size_t row = 0; !packed && row < count; row++, from += batch.row_stride)
            for (ptrdiff_t column = 0; column < (ptrdiff_t)columns; column++)
                copy[row * columns + column] = load_square(from + column * batch.column_stride, single);
        valid &= means_across_rows((const char *)copy, 8 * columns, count, columns, out + top);
    }
    return valid;
}

INLINE int means_of_type(const Batch batch, double *out, int single) {
    const ptrdiff_t size = single ? 4 : 8;
    const int side_by_side = batch.column_stride == size;
    size_t row = 0;
    int valid = 1;
    if (batch.row_stride == size && batch.columns) {
        row = batch.rows / DOUBLES * DOUBLES;
        valid = means_down_columns(batch, row, out, single);
    } else if (2 <= batch.columns && batch.columns < LONG_ROW && batch.rows >= BAND) {
        row = batch.rows / BAND * BAND;
        valid = side_by_side && !single
                    ? means_across_rows(batch.data, batch.row_stride, row, batch.columns, out)
                    : means_of_copies(batch, row, out, single);
    }
    for (; row < batch.rows && side_by_side; row++) {
        out[row] = mean_along(row_at(&batch, row), batch.columns, single);
        valid &= !isnan(out[row]);
    }
    for (; row < batch.rows; row++) {
        double sum = 1, product = 1;
        valid &= extend(&sum, &product, row_at(&batch, row), batch.column_stride, batch.columns, single);
        out[row] = sum / product;
    }
    return valid;
}

static int means(const Batch *batch, double *out) {
    return batch->single ? means_of_type(*batch, out, 1) : means_of_type(*batch, out, 0);
}
