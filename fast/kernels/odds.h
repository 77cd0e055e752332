/* The odds of many gamblers, a game to a lane.
 *
 * Let t = |log(q/p)|. With x and y for t times the distances to the end that the coin shuns and to
 * the one that it favours, the favoured end has the chance (1 - e^-x) / (1 - e^-(x+y)). Everything
 * below is arranged as sums of terms of one sign, so that a nearly fair coin loses no digits. */

INLINE f64s all_doubles(double value) { return (f64s){0} + value; }

/* Twelve terms, in groups that need not wait for one another. */
INLINE f64s polynomial(const double terms[12], f64s x) {
    const f64s square = x * x, fourth = square * square;
    f64s sum = {0};
    UNROLL for (int i = 8; i >= 0; i -= 4) {
        const f64s low = terms[i] + terms[i + 1] * x, high = terms[i + 2] + terms[i + 3] * x;
        sum = sum * fourth + (low + high * square);
    }
    return sum;
}

static const double ATANH[12] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11,
                                 1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23};
static const double EXP_FROM_SQUARE[12] = {
    1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,
    1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};

/* log 2 in two parts, of which the first has so few bits that its multiples are exact. */
static const double LN2_HIGH = 0x1.62e42fee00000p-1, LN2_LOW = 0x1.a39ef35793c76p-33;
static const double LOG2_E = 1.4426950408889634;

/* log(high / low) for chances that add up to 1, and differ by `edge`. After taking out a power of
 * two it is 2 atanh(s), with s at most 1/5. */
INLINE f64s log_ratio(f64s high, f64s low, f64s edge) {
    const u64s power = ((u64s)high - (u64s)low + (1ULL << 51)) >> 52;
    const f64s scaled = (f64s)((u64s)low + (power << 52));
    const f64s twos = (f64s)(power | 0x4330000000000000) - 0x1p52;
    const f64s s = pick64((u64s)(twos == 0), edge, (high - scaled) / (high + scaled));
    return twos * LN2_HIGH + (2 * s * polynomial(ATANH, s * s) + twos * LN2_LOW);
}

/* e^-x, 1 - e^-x, and x - (1 - e^-x). From 700 on, e^-x is 0. */
typedef struct { f64s left, gone, bend; u64s is_small; } Decay;

INLINE Decay decay(f64s x) {
    const u64s vanishes = (u64s)(x > 700);
    const f64s within = pick64(vanishes, all_doubles(700), x);
    const f64s shifted = within * LOG2_E + 0x1p52, halvings = shifted - 0x1p52;
    const f64s rest = (halvings * LN2_HIGH - within) + halvings * LN2_LOW;
    const f64s curve = rest * rest * polynomial(EXP_FROM_SQUARE, rest); /* e^rest - 1 - rest */
    const f64s scale = (f64s)(~vanishes & ((u64s)all_doubles(1) - ((u64s)shifted << 52)));
    const f64s gone = (1 - scale) - scale * (rest + curve);
    const u64s is_small = (u64s)(halvings == 0);
    const f64s bend = pick64(is_small, curve, x - gone);
    return (Decay){scale + scale * (rest + curve), gone, bend, is_small};
}

INLINE void odds_of_lanes(const f64s in[4], f64s out[3]) {
    const f64s ahead = in[1], p = in[2], excess = in[3];
    const f64s behind = pick64((u64s)(in[0] + ahead == 0), all_doubles(1), in[0]); /* a goal of 0 */
    const f64s q = (1 - p) + excess, lean = (2 * p - 1) - 2 * excess;
    /* The floors on the edge and on the lower chance keep every lane finite. */
    const u64s upwards = (u64s)(lean > 0), fair = (u64s)(lean * lean < 0x1p-400);
    const f64s edge = pick64(fair, all_doubles(0x1p-200), pick64(upwards, lean, -lean));
    const f64s low = pick64(upwards, q, p), tiny = all_doubles(1e-305);
    const f64s t = log_ratio(pick64(upwards, p, q), pick64((u64s)(low < tiny), tiny, low), edge);
    const f64s x = t * pick64(upwards, behind, ahead), y = t * pick64(upwards, ahead, behind);
    const Decay shunned = decay(x), favoured = decay(y);
    const f64s against = shunned.left * favoured.gone, total = shunned.gone + against;
    const f64s slack = pick64(shunned.is_small, x * shunned.gone - shunned.bend,
                              shunned.gone - x * shunned.left);
    const f64s bets = (y * slack + x * shunned.left * favoured.bend) / (t * edge * total);
    out[0] = pick64(upwards, shunned.gone, against) / total;
    out[1] = pick64(upwards, against, shunned.gone) / total;
    out[2] = pick64(fair, behind * ahead, bets);
}

/* The true chance is p - excess. */
static void gambler_odds(const double *behind, const double *ahead, const double *p,
                         const double *excess, size_t count, double *win, double *lose,
                         double *bets) {
    const double *const from[4] = {behind, ahead, p, excess};
    double *const to[3] = {win, lose, bets};
    f64s in[4] = {{0}}, out[3];
    size_t i = 0;
    for (; i + DOUBLES <= count; i += DOUBLES) {
        UNROLL for (int k = 0; k < 4; k++) in[k] = load64(from[k] + i);
        odds_of_lanes(in, out);
        UNROLL for (int k = 0; k < 3; k++) store64(to[k] + i, out[k]);
    }
    for (int k = 0; k < 4; k++) memcpy(&in[k], from[k] + i, (count - i) * sizeof(double));
    odds_of_lanes(in, out);
    for (int k = 0; k < 3; k++) memcpy(to[k] + i, &out[k], (count - i) * sizeof(double));
}
