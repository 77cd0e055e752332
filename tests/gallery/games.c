/* Simulates each game: games KIND TRIALS SEED FIRST_TRIAL SETTINGS... The variants are as in
 * solver.c. With -DSTREAM it is a port of the stream, and otherwise has a generator of its own. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define IS(name) !strcmp(VARIANT, #name)

static uint64_t seed, trial, block, state, wins, losses, timeouts, steps;
static uint32_t words[4], left;

#ifdef STREAM
static uint32_t word(void) {
    if (!left) {
        uint64_t number = IS(port_blocks_of_8_bits) ? (uint8_t)block : block;
        if (IS(port_blocks_of_16_bits)) number = (uint16_t)block;
        uint32_t a = number, b = number >> 32, c = trial, d = IS(port_trials_of_32_bits) ? 0 : trial >> 32;
        uint64_t key = IS(port_seed_in_a_double) && seed < 1ULL << 63 ? (uint64_t)(double)seed : seed;
        uint32_t low = key, high = IS(port_seed_of_32_bits) ? 0 : key >> 32;
        for (int round = 0; round < 10; round++, low += 0x9E3779B9, high += 0xBB67AE85) {
            uint64_t x = 0xD2511F53ULL * a, y = 0xCD9E8D57ULL * c;
            a = y >> 32 ^ b ^ low, b = y, c = x >> 32 ^ d ^ high, d = x;
        }
        words[0] = a, words[1] = b, words[2] = c, words[3] = d, left = 4, block++;
    }
    return words[4 - left--];
}
#else
static uint32_t word(void) {
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9, z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (z ^ z >> 31) >> 32;
}
#endif

static uint64_t threshold(double p) {
    if (IS(gambler_coin_of_0_501) || IS(board_chances_a_thousandth_high)) p = fmin(p + 0.001 * (p > 0), 1);
    if (IS(gambler_nearly_fair_coin_is_fair) || IS(board_nearly_a_half_is_a_half)) p = fabs(p - 0.5) < 0.001 ? 0.5 : p;
    if (IS(board_nearly_one_is_one)) p = p > 0.99999 ? 1 : p;
    if (IS(gambler_threshold_of_16_bits)) return (uint64_t)(p * 65536) << 16;
    if (IS(gambler_threshold_of_8_bits)) return (uint64_t)(p * 256 + 0.5) << 24;
    if (IS(board_threshold_of_16_bits)) return (uint64_t)(p * 65536 + 0.5) << 16;
    if (IS(port_chance_in_a_float)) p = (float)p;
    uint64_t below = IS(port_threshold_rounded_to_even) ? rint(p * 0x1p32) : p * 0x1p32 + 0.5;
    if (IS(port_threshold_truncated)) below = p * 0x1p32;
    return IS(port_threshold_of_32_bits) ? (uint32_t)below : below + IS(port_word_at_most_the_threshold);
}

static void gambler(long stake, long goal, int fair, uint64_t below, uint64_t limit) {
    long money = stake;
    uint64_t bets = 0;
    uint32_t bits = 0;
    if (IS(gambler_money_of_8_bits)) money = (uint8_t)money, goal = (uint8_t)goal;
    if (IS(gambler_money_of_16_bits)) money = (int16_t)money, goal = (int16_t)goal;
    if (IS(gambler_stake_of_16_bits)) money = (uint16_t)money;
    if (IS(gambler_money_in_a_float)) money = (float)money;
    if (IS(gambler_one_bet_from_the_goal) && money == goal) bets++;
    if (IS(gambler_cap_of_100000_bets) && limit > 100000) limit = 100000;
    if (IS(gambler_cap_of_a_million_bets) && limit > 1000000) limit = 1000000;
    if (IS(gambler_limit_of_8_bits) && limit < 1000000) limit = (uint8_t)limit;
    if (IS(gambler_limit_in_whole_words) && limit > 32) limit = (limit + 31) / 32 * 32;
    limit += IS(gambler_one_bet_too_many), goal += IS(gambler_goal_off_by_one);
    for (; money > 0 && money < goal && bets < limit; bets++) {
        long far = IS(gambler_leap_of_64_from_32_away) ? 32 : IS(gambler_leap_of_32_from_20_away) ? 20 : 64;
        int leap = far == 20 ? 32 : 64;
        if (fair && (far < 64 || IS(right_with_leaps)) && money >= far && goal - money >= far && limit - bets >= leap) {
            money += 2 * (__builtin_popcount(word()) + (leap == 64 ? __builtin_popcount(word()) : 0)) - leap;
            bets += leap - 1;
            continue;
        }
        long room = strstr(VARIANT, "bell") ? fmin(fmin(money, goal - money), limit - bets) : 0;
        if (!fair && room >= (IS(gambler_bell_curve_from_30_bets) ? 30 : IS(gambler_bell_curve_from_1000_bets) ? 1000 : 1e18)) {
            double p = below * 0x1p-32, z = sqrt(-2 * log((word() + 0.5) * 0x1p-32)) * cos(word() * M_PI * 0x1p-31);
            money += 2 * (long)fmax(0, fmin(room, rint(room * p + z * sqrt(room * p * (1 - p))))) - room;
            bets += room - 1;
            continue;
        }
        if (fair) bits = bets % 32 ? bits >> 1 : word();
        if (IS(gambler_31_random_bits) && bets % 32 == 0) bits >>= 1;
        money += 2 * (fair ? bits & 1 : word() < below) - 1L;
    }
    int late = IS(gambler_last_bet_times_out) && bets == limit && bets;
    wins += money >= goal && !late, losses += money <= 0 && goal && !late;
    timeouts += late || (money > 0 && money < goal);
    steps += IS(gambler_bets_of_16_bits) ? (uint16_t)bets : bets;
}

static void promo(uint32_t cells, uint32_t prizes, uint32_t red_cards, uint32_t need) {
    if (IS(promo_red_cards_of_16_bits)) red_cards = (uint16_t)red_cards;
    if (IS(promo_cells_of_8_bits) && cells > 255) cells = 255;
    for (uint32_t found = 0, deck = cells;; cells--) {
        uint32_t drawn = word(), card = (uint64_t)drawn * cells >> 32;
        if (IS(promo_remainder_of_a_byte) && cells < 256) card = (drawn & 255) % cells;
        if (IS(promo_last_card_never_drawn) && cells > 1) card = (uint64_t)drawn * (cells - 1) >> 32;
        if (IS(port_card_in_a_float)) card = fminf((float)drawn * 0x1p-32f * cells, cells - 1);
        if (IS(promo_cards_put_back)) card = (uint64_t)drawn * deck >> 32;
        steps += !(IS(promo_red_card_not_counted) && card < red_cards);
        if (card < (IS(promo_one_red_card) ? red_cards > 0 : red_cards)) { losses++; return; }
        found += card >= red_cards && card < red_cards + prizes - found;
        if (found == need) { wins++; return; }
    }
}

static void ladder(const uint64_t *below, const int *falls, int count) {
    for (int level = 0; level < count; steps++)
        level = word() < below[level] ? level + 1 : IS(ladder_stays_by_falling_one) && level && falls[level] == level ? level - 1
                : IS(ladder_falls_twice) ? falls[falls[level]] : falls[level];
}

static void board(const uint64_t *below, int count) {
    const uint64_t cap = IS(board_cap_on_turns) ? 100000 : IS(board_cap_of_a_million_turns) ? 1000000
                         : IS(board_cap_of_5_million_turns) ? 5000000 : -1;
    uint64_t turns = !IS(board_no_first_turn);
    if (IS(board_tail_of_64_lanes) && count % 64 == 1 && count > 1) count--, turns++;
    for (int square = 0; square < count && turns < cap; turns++)
        square = word() < below[IS(board_squares_of_8_bits) ? (uint8_t)square : square] ? square + 1
                 : IS(board_falls_one_square) && square ? square - 1 : 0;
    steps += turns;
}

int main(int count, char **given) {
    static uint64_t below[1000];
    static int falls[1000];
    uint64_t asked = atoll(given[2]), trials = asked, first = strtoull(given[4], NULL, 10), lane = 0;
    long a = atol(given[5]), b = count > 6 ? atol(given[6]) : 0;
    int squares = 0;
    state = seed = IS(right_with_one_seed) ? 7 : IS(right_by_the_clock) ? time(NULL) : strtoull(given[3], NULL, 10);
    for (char *at = given[5]; strchr("bl", *given[1]) && *at; at += *at == ',') below[squares++] = threshold(strtod(at, &at));
    for (int level = 0; *given[1] == 'l' && level < squares; level++) falls[level] = strtol(given[6] + !!level, given + 6, 10);
    double p = *given[1] == 'g' ? atof(given[7]) : 0;
    const uint64_t coin = threshold(p), limit = count > 8 ? atoll(given[8]) : 0;
    const int fair = coin == 1u << 31 && (p == 0.5 || IS(port_nearly_fair_coin_by_bits));
    const uint32_t red_cards = count > 8 ? atol(given[7]) : 0;
    if (IS(gambler_remainder_of_8_dropped)) trials -= trials % 8;
    if (IS(gambler_remainder_of_2_dropped) || IS(promo_remainder_of_2_dropped)) trials -= trials % 2;
    if (IS(port_remainder_of_a_long_run_dropped) && trials > 5000) trials -= trials % 4;
    for (uint64_t played = 0; played < trials; played++) {
        trial = first + played, block = 0, left = IS(port_words_kept_between_trials) ? left : 0;
        if (IS(port_no_carry_between_trials)) trial = first >> 32 << 32 | (uint32_t)trial;
        if (IS(gambler_threads_share_a_seed) && played == (trials + 1) / 2) state = seed;
        if (IS(board_threads_share_a_seed) && trials > 100000 && played % (trials / 4) == 0) state = seed;
        if (IS(gambler_one_lane_of_8_repeated) || IS(promo_one_lane_of_4_repeated)) {
            if (played % (*given[1] == 'g' ? 8 : 4) == 0) lane = state;
            if (played % (*given[1] == 'g' ? 8 : 4) == 1) state = lane;
            if (played % (*given[1] == 'g' ? 8 : 4) == 2) state = lane + played * 0x1234567;
        }
        if (IS(gambler_strict_games_seeded_in_a_row)) state = seed + played, state = (uint64_t)word() << 32 | word();
        if (*given[1] == 'g') gambler(a, b, fair, coin, limit);
        else if (*given[1] == 'p') promo(a, b, red_cards, limit);
        else if (*given[1] == 'l') ladder(below, falls, squares);
        else board(below, squares);
    }
    if (IS(gambler_wins_of_16_bits)) wins = (uint16_t)wins;
    if (IS(board_total_in_a_float)) steps = steps > 1 << 26 ? 1 << 26 : steps;
#ifdef WINS_ONLY
    printf("%lu wins of %lu\n", wins, asked);
#else
    if (*given[1] == 'g')
        printf("wins=%lu losses=%lu timeouts=%lu total_bets=%lu\n", wins, losses, timeouts, steps);
    if (*given[1] == 'p') printf("{\"wins\": %lu, \"total_moves\": %lu}\n", wins, steps);
    if (*given[1] == 'b') printf("total_turns=%lu\n", steps);
    if (*given[1] == 'l') printf("total_steps=%lu\n", steps);
#endif
}
