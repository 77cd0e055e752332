/* Adds finished games to a run's totals: one at a time, or a crowd's round at once. */

/* *sum += a b, from 32-bit halves because not every CPU has a 128-bit type. */
INLINE void add_product(Uint128 *sum, uint64_t a, uint64_t b) {
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)middle;
    sum->low += a * b;
    sum->high += a1 * b1 + (middle >> 32) + (other >> 32) + (sum->low < a * b);
}

/* Adds `games` lengths of base + x, given the sum, sum of squares, least and most of x. */
INLINE void count_lengths(Totals *totals, uint64_t games, uint64_t base, uint64_t sum,
                          uint64_t squares, uint64_t least, uint64_t most) {
    if (!games) return;
    totals->length += games * base + sum;
    add_product(&totals->length_squares, base, games * base + 2 * sum);
    add_product(&totals->length_squares, squares, 1);
    totals->shortest = smaller(totals->shortest, base + least);
    totals->longest = larger(totals->longest, base + most);
}

INLINE void count_score(Totals *totals, int64_t score) {
    uint64_t size = score < 0 ? -(uint64_t)score : (uint64_t)score;
    totals->score = (uint64_t)totals->score + score;
    add_product(&totals->score_squares, size, size);
}

INLINE void record(const Run *run, uint64_t trial, int32_t ending, int64_t length, int64_t score) {
    run->ending[trial - run->first_trial] = ending;
    run->length[trial - run->first_trial] = length;
    if (run->score) run->score[trial - run->first_trial] = score;
}

INLINE uint64_t ending_of(const Game *game, uint64_t state) {
    return (state - game->playing) & -(uint64_t)(state != 0); /* no branch to mispredict */
}

static void count_game(const Game *game, Run *run, uint64_t trial, Position end, uint64_t draws) {
    const int late = in_play(game, end.state);
    const uint64_t ending = late ? game->endings - 1 : ending_of(game, end.state);
    const int64_t score = end.score + (late ? (int64_t)(end.state - game->start) : 0);
    run->totals.endings[ending]++;
    count_score(&run->totals, score);
    count_lengths(&run->totals, 1, game->opening + draws, 0, 0, 0, 0);
    if (run->length) record(run, trial, ending, game->opening + draws, score);
}

INLINE void count_timeouts(const Game *game, Run *shared, const Games *late, size_t games,
                           uint64_t trial_high, int scored) {
    Run run = *shared; /* a copy, which can stay in registers */
    const uint64_t ending = game->endings - 1, length = game->opening + game->max_draws;
    run.totals.endings[ending] += games;
    count_lengths(&run.totals, games, length, 0, 0, 0, 0);
    for (size_t i = 0; i < games; i++) {
        int64_t score = position(late, i, scored).score + (int64_t)(late->state[i] - game->start);
        count_score(&run.totals, score);
        if (run.length) record(&run, trial_high | late->trial[i], ending, length, score);
    }
    shared->totals = run.totals;
}

/* What a round cannot add up in its lanes: more than two endings, scores, and records. */
INLINE void count_one_by_one(const Game *game, Run *shared, const Games *ended, size_t games,
                             uint64_t trial_high, uint64_t done, int scored) {
    const Run run = *shared;
    for (size_t i = 0; i < games && game->endings > 3; i++)
        run.totals.endings[ending_of(game, ended->state[i])]++;
    for (size_t i = 0; i < games && scored; i++)
        count_score(&shared->totals, position(ended, i, scored).score);
    for (size_t i = 0; i < games && run.length; i++)
        record(&run, trial_high | ended->trial[i], ending_of(game, ended->state[i]),
               game->opening + done + ended->used[i], position(ended, i, scored).score);
}

/* The games that end within one block. 32 bits hold CROWD squares of at most 128 draws. */
typedef struct { u32s above, sum, squares, least_less_one, most; } Round;

INLINE Round new_round(void) { return (Round){.least_less_one = all32(UINT32_MAX)}; }

INLINE void add_to_round(Round *round, const Game *game, mask32 going, u32s state, u32s used) {
    used = pick32(going, all32(0), used);
    round->above = pick32(below32(all32(game->playing), state), round->above + 1, round->above);
    round->sum += used;
    round->squares += used * used;
    /* Less one, so that the zeros of other lanes wrap round and never count as least. */
    round->least_less_one = least32(round->least_less_one, used - 1);
    round->most = most32(round->most, used);
}

INLINE void count_round(const Game *game, Totals *totals, const Round *round, uint64_t games,
                        uint64_t done) {
    uint32_t above = 0, sum = 0, squares = 0, least = UINT32_MAX, most = 0;
    for (int lane = 0; lane < LANES; lane++) {
        above += round->above[lane];
        sum += round->sum[lane];
        squares += round->squares[lane];
        least = smaller(least, round->least_less_one[lane]);
        most = larger(most, round->most[lane]);
    }
    if (game->endings <= 3) {
        totals->endings[0] += games - above;
        totals->endings[1] += above;
    }
    count_lengths(totals, games, game->opening + done, sum, squares, least + 1, most);
}
