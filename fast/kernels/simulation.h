/* Plays many trials of any game, in two ways that read the stream alike.
 *
 * In a crowd, each lane holds one trial, and all play the same block of their streams. After each
 * block the finished games are counted and the others packed together, so the lanes stay full.
 * Solo, the lanes hold consecutive blocks of one trial. That suits the stragglers of a crowd, and
 * games whose rules can leap over many draws at once. */

#include "crowd.h"
#include "totals.h"

enum {
    STRAGGLERS = LANES / 2,
    DRAWN_AHEAD = 512, /* blocks: the generator runs best undisturbed, and 8 kB stays in cache */
    BLOCKS_PER_POLL = 1 << 14,
};

/* Plays up to `draws` draws in each lane, after the `done` that the games have made so far.
 * Counts in `used` the draws that each game took. */
typedef void CrowdRule(const Game *, const void *tables, u32s words[GROUP][4], uint64_t done,
                       uint32_t draws, Lanes *);

/* Plays one game from draw `at` of `words` up to draw `end`, and returns where it stopped.
 * The trial had made `done` draws before the first word. */
typedef size_t SoloRule(const Game *, const uint32_t *words, uint64_t done, size_t at, size_t end,
                        Position *);

/* What a game supplies. With no crowd rule, every trial is played solo. */
typedef struct {
    uint32_t draws_per_block;
    SoloRule *solo;
    CrowdRule *crowd;
    const void *tables;
    int scored; /* whether the rules add to the score */
} Rules;

typedef struct {
    const Game *game;
    Run *run;
    RoundKeys keys;
    uint64_t unpolled_blocks;
} Player;

INLINE int should_stop(Player *player, uint64_t blocks) {
    if ((player->unpolled_blocks += blocks) < BLOCKS_PER_POLL) return 0;
    player->unpolled_blocks = 0;
    return player->run->should_stop(player->run->context);
}

/* Finishes a game that has made `done` draws. Returns 0 if told to stop. */
INLINE int play_solo(Player *player, const Rules rules, uint64_t trial, Position now,
                     uint64_t done) {
    const Game *game = player->game;
    const uint32_t per_block = rules.draws_per_block;
    uint64_t *const path = player->run->path;
    uint32_t words[4 * DRAWN_AHEAD + PADDING] __attribute__((aligned(VECTOR_BYTES)));
    /* Start small, as the game may be nearly over. */
    for (size_t blocks = GROUP_LANES; in_play(game, now.state) && done < game->max_draws;
         blocks = smaller(2 * blocks, DRAWN_AHEAD)) {
        uint64_t block = done / per_block / GROUP_LANES * GROUP_LANES, before = block * per_block;
        draw_along_trial(&player->keys, trial, block, blocks, words);
        memset(words + 4 * blocks, 0, PADDING * sizeof *words);
        size_t at = done - before, end = smaller(blocks * per_block, game->max_draws - before);
        while (at < end && in_play(game, now.state)) {
            at = rules.solo(game, words, before, at, path ? at + 1 : end, &now);
            if (path) path[before + at - 1] = now.state;
        }
        done = before + at;
        if (should_stop(player, blocks)) return 0;
    }
    count_game(game, player->run, trial, now, done);
    return 1;
}

/* Plays `playing` trials from `first`, which share their high word. Returns 0 if told to stop. */
INLINE int play_crowd(Player *player, const Rules rules, uint64_t first, size_t playing) {
    const Game game = *player->game;
    Run *const run = player->run;
    const uint64_t high = first & ~(uint64_t)UINT32_MAX;
    const int one_by_one = run->length || rules.scored || game.endings > 3;
    Games crowd, ended;
    for (size_t i = 0; i < playing + GROUP_LANES; i++) {
        crowd.trial[i] = (uint32_t)first + (uint32_t)i;
        crowd.state[i] = game.start;
        if (rules.scored) crowd.score_low[i] = crowd.score_high[i] = 0;
    }
    u32s words[DRAWN_AHEAD / LANES][4];
    uint64_t done = 0;
    for (uint64_t block = 0; playing > STRAGGLERS && done < game.max_draws; block++) {
        uint32_t draws = smaller(rules.draws_per_block, game.max_draws - done);
        Round round = new_round();
        size_t kept = 0, over = 0;
        /* Spare lanes hold games already over, which take no draws and count for nothing. */
        memset(crowd.state + playing, 0, GROUP_LANES * sizeof *crowd.state);
        for (size_t i = 0; i < playing; i += GROUP_LANES) {
            if (i % DRAWN_AHEAD == 0)
                draw_across_trials(&player->keys, block, crowd.trial + i, high >> 32,
                                   smaller(DRAWN_AHEAD, playing - i), words);
            Lanes lanes = {0};
            UNROLL for (int v = 0; v < GROUP; v++)
                lanes.state[v] = load32(crowd.state + i + v * LANES);
            rules.crowd(&game, rules.tables, words + i % DRAWN_AHEAD / LANES, done, draws, &lanes);
            UNROLL for (int v = 0; v < GROUP; v++) {
                const size_t from = i + v * LANES;
                mask32 going = lanes_in_play(&game, lanes.state[v]);
                add_to_round(&round, &game, going, lanes.state[v], lanes.used[v]);
                if (one_by_one) {
                    mask32 ending = ~going & below32(all32(0), lanes.used[v]);
                    store32(ended.used + over, compress(ending, lanes.used[v]));
                    over += pack(&ended, over, ending, &crowd, from, &lanes, v, rules.scored);
                }
                kept += pack(&crowd, kept, going, &crowd, from, &lanes, v, rules.scored);
            }
        }
        count_round(&game, &run->totals, &round, playing - kept, done);
        if (over) count_one_by_one(&game, run, &ended, over, high, done, rules.scored);
        if (should_stop(player, playing)) return 0;
        playing = kept;
        done += draws;
    }
    if (done == game.max_draws) {
        count_timeouts(&game, run, &crowd, playing, high, rules.scored);
        return 1;
    }
    for (size_t i = 0; i < playing; i++) {
        Position now = position(&crowd, i, rules.scored);
        if (!play_solo(player, rules, high | crowd.trial[i], now, done)) return 0;
    }
    return 1;
}

/* Adds to run->totals. */
INLINE void simulate(const Game *game, Run *run, const Rules rules) {
    Player player = {.game = game, .run = run};
    expand_seed(run->seed, &player.keys);
    const int crowded = rules.crowd && in_play(game, game->start) && game->max_draws &&
                        game->playing + game->endings < INT32_MAX;
    for (uint64_t played = 0, count; played < run->trials; played += count) {
        uint64_t trial = run->first_trial + played, before_carry = (1ULL << 32) - (uint32_t)trial;
        count = crowded ? smaller(smaller(CROWD, run->trials - played), before_carry) : 1;
        int finished = crowded ? play_crowd(&player, rules, trial, count)
                               : play_solo(&player, rules, trial, (Position){game->start}, 0);
        if (!finished || should_stop(&player, 1)) return;
    }
}
