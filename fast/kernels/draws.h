/* Many small dense chains, with one in each lane.
 *
 * They are solved by the elimination of Grassmann, Taksar and Heyman, in the order of the states. A
 * state that no move leaves once those before it are gone is a *root*: an ending, or the last state
 * of a trap. It is not eliminated, and moves to it count as leaving. So each lane may have its own. */

typedef struct {
    f64s *a, *leak, *inverse, *cost, *x, *y; /* `inverse` is 0 at a root */
    u64s *is_ending, is_odd;                 /* which a lane is if only its own chain can answer */
} Group;

/* The last draw fills any lanes that are left over. */
INLINE f64s of_draws(const double *at, const ptrdiff_t offsets[DOUBLES], ptrdiff_t stride) {
    f64s found;
    if (stride == 1 && offsets[DOUBLES - 1] - offsets[0] == DOUBLES - 1) {
        __builtin_prefetch(at + offsets[0] + 16);
        memcpy(&found, at + offsets[0], sizeof found);
        return found;
    }
    UNROLL for (int lane = 0; lane < DOUBLES; lane++) found[lane] = at[offsets[lane] * stride];
    return found;
}

INLINE void read_draws(const Draws *d, const ptrdiff_t n, const ptrdiff_t draws[DOUBLES], Group *l) {
    const f64s zero = {0}, one = zero + 1;
    u64s has_loop = {0}, has_empty = {0};
    /* The CPU does not foresee reads that go across the draws. This is 2 kB or a group ahead. */
    const uintptr_t ahead = (uintptr_t)(d->matrices + draws[0] * d->strides[0]) +
                            8 * (256 + DOUBLES * n * n) * (d->strides[0] != 1);
    for (ptrdiff_t i = 0; i < n; i++) {
        f64s *const row = l->a + i * n, others = zero;
        for (ptrdiff_t j = 0; j < n; j++) {
            __builtin_prefetch((const void *)(ahead + sizeof(f64s) * (i * n + j) * (d->strides[0] != 1)));
            row[j] = of_draws(d->matrices + i * d->strides[1] + j * d->strides[2], draws, d->strides[0]);
            l->is_odd |= (u64s)(row[j] < 0), others += j == i ? zero : row[j];
        }
        const f64s sum = others + row[i];
        const u64s is_empty = (u64s)(sum == 0), is_ending = l->is_ending[i] = (u64s)(others == 0);
        l->is_odd |= ~(is_empty | (u64s)(size_of(sum - 1) < 0.999e-9));
        has_empty |= is_empty, has_loop |= is_ending & ~is_empty;
        if (d->question == CHECK) continue;
        const f64s scale = pick64(is_empty | (u64s)(size_of(sum - 1) < 3e-16), one, 2 - sum);
        for (ptrdiff_t j = 0; j < n; j++) row[j] *= scale; /* which is 1 / sum to 18 digits */
        row[i] = pick64(is_ending, one, row[i]);
        l->cost[i] = d->costs.at ? of_draws(d->costs.at + i * d->costs.by_state, draws, d->costs.by_draw)
                                 : pick64(is_ending, zero, one);
        l->leak[i] = zero + d->odds, l->x[i] = i == d->start ? one : zero;
    }
    l->is_odd |= has_loop & has_empty;
}

/* Leaves in x the visits to each state before a root, and in y the chance to get to each root. */
INLINE void eliminate_draws(const ptrdiff_t n, Group *l) {
    const f64s zero = {0}, one = zero + 1;
    for (ptrdiff_t k = 0; k < n; k++) {
        f64s *const pivot = l->a + k * n, sum = l->leak[k];
        for (ptrdiff_t j = k + 1; j < n; j++) sum += pivot[j];
        const u64s is_root = (u64s)(sum == 0);
        const f64s inverse = l->inverse[k] = pick64(is_root, zero, 1 / pick64(is_root, one, sum));
        const f64s leak = pick64(is_root, one, l->leak[k] * inverse);
        for (ptrdiff_t j = k + 1; j < n; j++) l->x[j] += l->x[k] * (pivot[j] *= inverse);
        for (ptrdiff_t i = k + 1; i < n; i++) {
            f64s *const row = l->a + i * n;
            const f64s through = row[k];
            l->leak[i] += through * leak;
            for (ptrdiff_t j = k + 1; j < n; j++) row[j] += through * pivot[j];
        }
    }
    for (ptrdiff_t k = n - 1; k >= 0; k--) {
        f64s arrivals = l->x[k];
        for (ptrdiff_t i = k + 1; i < n; i++) arrivals += l->x[i] * l->a[i * n + k];
        l->x[k] = arrivals * l->inverse[k], l->y[k] = pick64((u64s)(l->inverse[k] == 0), arrivals, zero);
    }
}

/* Each root shares its chance out over a round trip from it. */
INLINE void share_out(const ptrdiff_t n, Group *l) {
    for (ptrdiff_t i = 0; i < n; i++) {
        f64s steps = (f64s){0} + 1;
        for (ptrdiff_t k = 0; k < i; k++) steps += l->a[i * n + k] * l->x[k];
        l->x[i] = steps * l->inverse[i], l->y[i] /= steps;
    }
    for (ptrdiff_t k = n - 1; k >= 0; k--) {
        f64s arrivals = {0};
        for (ptrdiff_t i = k + 1; i < n; i++) arrivals += l->y[i] * l->a[i * n + k];
        l->y[k] += arrivals * l->inverse[k];
    }
}

/* Leaves in y where play is after the steps, with their discount, and gives the total on the way. */
INLINE f64s step_draws(const Draws *d, const ptrdiff_t n, Group *l) {
    f64s total = {0}, *now = l->x, *next = l->y;
    for (int64_t step = 0; step < d->steps; step++) {
        f64s paid = {0}, *const done = now;
        for (ptrdiff_t i = 0; i < n * d->is_summed; i++) paid += now[i] * l->cost[i];
        ptrdiff_t j = 0;
        for (; j + 4 <= n; j += 4) {
            f64s sums[4] = {{0}};
            for (ptrdiff_t i = 0; i < n; i++)
                UNROLL for (int v = 0; v < 4; v++) sums[v] += now[i] * l->a[i * n + j + v];
            UNROLL for (int v = 0; v < 4; v++) next[j + v] = sums[v] * d->factor;
        }
        for (; j < n; j++) {
            f64s sum = {0};
            for (ptrdiff_t i = 0; i < n; i++) sum += now[i] * l->a[i * n + j];
            next[j] = sum * d->factor;
        }
        total += paid, now = next, next = done;
    }
    l->y = now;
    return total;
}

INLINE void answer_in_lanes(const Draws *d, const ptrdiff_t n, ptrdiff_t first, ptrdiff_t end,
                            f64s *room) {
    const f64s zero = {0}, one = zero + 1;
    const ptrdiff_t width = d->is_summed ? 1 : n;
    for (double *out = d->out; first < end; first += DOUBLES, out += DOUBLES * width) {
        Group l = {room + 6 * n, room, room + n, room + 2 * n, room + 3 * n, room + 4 * n,
                   (u64s *)room + 5 * n, {0}};
        ptrdiff_t draws[DOUBLES];
        UNROLL for (int lane = 0; lane < DOUBLES; lane++) draws[lane] = smaller(first + lane, end - 1);
        read_draws(d, n, draws, &l);
        f64s total = zero;
        if (d->question == AFTER) total = step_draws(d, n, &l);
        else if (d->question != CHECK) eliminate_draws(n, &l);
        if (d->question == LONG_RUN) share_out(n, &l);
        for (ptrdiff_t i = 0; i < n && d->question != CHECK; i++) {
            if (d->question == ENDINGS) l.y[i] = pick64(l.is_ending[i], l.y[i], zero);
            if (d->question == LONG_RUN) total += l.y[i] * l.cost[i];
            if (d->question == TOTAL) { /* a trap, or an ending that pays, is left to its chain */
                total += l.x[i] * l.cost[i] * (1 + d->odds);
                l.is_odd |= (u64s)(l.y[i] != 0) & ~(l.is_ending[i] & (u64s)(l.cost[i] == 0));
            }
            if (d->final.at)
                total += l.y[i] * of_draws(d->final.at + i * d->final.by_state, draws, d->final.by_draw);
            l.y[i] = pick64((u64s)(l.y[i] > 1), one, l.y[i]);
        }
        if (d->is_summed) l.y[0] = total;
        l.y[0] = pick64(l.is_odd, zero + NAN, l.y[0]);
        for (ptrdiff_t i = 0; i < width; i++)
            UNROLL for (int lane = 0; lane < DOUBLES; lane++)
                out[(draws[lane] - first) * width + i] = l.y[i][lane];
    }
}

/* Answers the draws from `first` up to `end`, from `out` on. `room` is aligned, and has 8 n (n + 6) doubles. */
static void answer_draws(const Draws *given, ptrdiff_t first, ptrdiff_t end, double *room) {
    const Draws d = *given; /* which no store can change */
    switch (d.size) {       /* the loops of the smallest are unrolled */
        case 2: answer_in_lanes(&d, 2, first, end, (f64s *)room); break;
        case 3: answer_in_lanes(&d, 3, first, end, (f64s *)room); break;
        case 4: answer_in_lanes(&d, 4, first, end, (f64s *)room); break;
        case 5: answer_in_lanes(&d, 5, first, end, (f64s *)room); break;
        default: answer_in_lanes(&d, d.size, first, end, (f64s *)room);
    }
}
