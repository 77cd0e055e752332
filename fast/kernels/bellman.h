/* The Bellman step, which takes the greatest of reward + factor * (the mean of x after an action).
 * Each lane is one state. api.h has the layout. */

INLINE f64s gathered(const double *x, const int *to, int lane) {
    if (to[0] < 0) return load64(x + ~to[0] + lane);
    f64s found;
    UNROLL for (int i = 0; i < DOUBLES; i++) found[i] = x[to[lane + i]];
    return found;
}

INLINE f64s size_of(f64s a) { return (f64s)((u64s)a & all64(~0ULL >> 1)); }

/* high + low, where `high` has 26 bits once it is `split`. */
typedef struct { f64s high, low; } Wide;

INLINE Wide split(Wide a) {
    const f64s high = leading(a.high + a.low);
    return (Wide){high, (a.high - high) + a.low};
}

INLINE Wide plus_product(Wide total, Wide a, Wide b) {
    const f64s most = a.high * b.high, sum = total.high + most, added = sum - total.high;
    const f64s rest = a.high * b.low + a.low * (b.high + b.low);
    return (Wide){sum, total.low + (rest + ((total.high - (sum - added)) + (most - added)))};
}

INLINE Wide worth_of(const Bellman *p, ptrdiff_t slot, int lane, const double *x, int is_wide) {
    const ptrdiff_t own = slot * STATES_AT_ONCE + lane, first = p->begin[slot] * STATES_AT_ONCE;
    const f64s zero = {0};
    Wide mean = {zero, zero}, worth = {load64(p->reward + own), zero};
    for (ptrdiff_t at = first; at < first + p->width[slot] * STATES_AT_ONCE; at += STATES_AT_ONCE) {
        const f64s chance = load64(p->chance + at + lane), value = gathered(x, p->to + at, lane);
        if (is_wide) {
            const f64s low = (chance - leading(chance)) + chance * widen(p->tail + at + lane);
            const Wide later = {value, gathered(x + p->states, p->to + at, lane)};
            mean = plus_product(mean, (Wide){leading(chance), low}, later);
        } else if (p->width[slot] > SHORT_SUM) {
            const f64s term = chance * value, sum = mean.high + term, added = sum - mean.high;
            mean = (Wide){sum, mean.low + ((mean.high - (sum - added)) + (term - added))};
        } else {
            mean.high += chance * value;
        }
    }
    if (!is_wide) return (Wide){worth.high + p->factor * (mean.high + mean.low), zero};
    worth.low = load64(p->reward_low + own);
    const Wide factor = split((Wide){p->factor + zero, p->factor_low + zero});
    return split(plus_product(worth, factor, split(mean)));
}

INLINE void bellman_in(const Bellman *p, const double *x, double *out, uint32_t *choice,
                       double *worths, int is_wide) {
    for (ptrdiff_t state = 0; state < p->states; state += DOUBLES) {
        const int lane = state % STATES_AT_ONCE;
        const ptrdiff_t first = p->first[state / STATES_AT_ONCE];
        Wide best = {{0}, {0}}, less = best;
        if (worths && p->is_relative) less = (Wide){load64(x + state), load64(x + p->states + state)};
        u64s chosen = {0};
        for (ptrdiff_t slot = first; slot < p->first[state / STATES_AT_ONCE + 1]; slot++) {
            const Wide worth = worth_of(p, slot, lane, x, is_wide);
            const ptrdiff_t own = slot * STATES_AT_ONCE + lane;
            const f64s reward = load64(p->reward + own);
            const f64s gain = (worth.high - best.high) + (worth.low - best.low);
            const f64s tie = p->tie * (size_of(reward) + size_of(worth.high - reward));
            const u64s wins = slot == first ? all64(~0ULL) : (u64s)(gain > tie);
            best = (Wide){pick64(wins, worth.high, best.high), pick64(wins, worth.low, best.low)};
            chosen = (wins & all64(slot - first)) | (~wins & chosen);
            if (worths) store64(worths + own, (worth.high - less.high) + (worth.low - less.low));
        }
        store64(out + state, best.high);
        if (is_wide) store64(out + p->states + state, best.low);
        if (choice) UNROLL for (int i = 0; i < DOUBLES; i++) choice[state + i] = (uint32_t)chosen[i];
    }
}

/* Sets `out`, and unless they are NULL each state's `choice` and each slot's `worths`. A later action
 * must win by over a `tie`. In wide numbers, x and `out` have all their high parts, and then the low. */
static void bellman(const Bellman *p, const double *x, double *out, uint32_t *choice, double *worths,
                    int is_wide) {
    const Bellman own = *p; /* which no store can change */
    if (is_wide) bellman_in(&own, x, out, choice, worths, 1);
    else if (choice || worths) bellman_in(&own, x, out, choice, worths, 0);
    else bellman_in(&own, x, out, NULL, NULL, 0);
}
