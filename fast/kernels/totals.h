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

INLINE void record(Player *player, uint64_t trial, uint64_t state, uint64_t draws) {
    Run *run = player->run;
    run->gains[trial - run->first_trial] = state - player->game->start;
    run->lengths[trial - run->first_trial] = player->game->opening + draws;
}

/* Games still in play are recorded too, and overwritten if they go on. */
static void record_lanes(Player *player, uint64_t trial_high, u32s trial, u32s state, uint64_t done,
                         u32s used) {
    for (int lane = 0; lane < LANES; lane++)
        if (used[lane]) record(player, trial_high | trial[lane], state[lane], done + used[lane]);
}

INLINE void count_gain(Totals *totals, int64_t gain) {
    uint64_t size = gain < 0 ? -gain : gain;
    totals->gain += gain;
    add_product(&totals->gain_squares, size, size);
}

static void count_game(Player *player, uint64_t trial, uint64_t state, uint64_t draws) {
    const Game *game = player->game;
    Totals *totals = &player->run->totals;
    if (state == game->goal) {
        totals->wins++;
    } else if (state == 0) {
        totals->losses++;
    } else {
        totals->timeouts++;
        count_gain(totals, state - game->start);
    }
    count_lengths(totals, 1, game->opening + draws, 0, 0, 0, 0);
    if (player->run->lengths) record(player, trial, state, draws);
}

static void count_timeouts(Player *player, const uint32_t *states, size_t games, uint64_t draws) {
    Totals totals = player->run->totals;
    totals.timeouts += games;
    for (size_t i = 0; i < games; i++) count_gain(&totals, states[i] - player->game->start);
    count_lengths(&totals, games, player->game->opening + draws, 0, 0, 0, 0);
    player->run->totals = totals;
}

/* The games that end within one block. 32 bits hold CROWD squares of at most 128 draws. */
typedef struct { u32s wins, sum, squares, least_less_one, most; } Round;

INLINE Round new_round(void) { return (Round){.least_less_one = all32(UINT32_MAX)}; }

INLINE void add_to_round(Round *round, const Game *game, mask32 going, u32s state, u32s used) {
    used = pick32(going, all32(0), used);
    round->wins = pick32(below32(all32(game->goal - 1), state), round->wins + 1, round->wins);
    round->sum += used;
    round->squares += used * used;
    /* Less one, so that the zeros of other lanes wrap round and never count as least. */
    round->least_less_one = least32(round->least_less_one, used - 1);
    round->most = most32(round->most, used);
}

INLINE void count_round(Player *player, const Round *round, uint64_t games, uint64_t done) {
    Totals *totals = &player->run->totals;
    uint32_t wins = 0, sum = 0, squares = 0, least = UINT32_MAX, most = 0;
    for (int lane = 0; lane < LANES; lane++) {
        wins += round->wins[lane];
        sum += round->sum[lane];
        squares += round->squares[lane];
        least = smaller(least, round->least_less_one[lane]);
        most = larger(most, round->most[lane]);
    }
    totals->wins += wins;
    totals->losses += games - wins;
    count_lengths(totals, games, player->game->opening + done, sum, squares, least + 1, most);
}
