/* Plays many trials of any game, in two ways that read the stream alike.
 *
 * In a crowd, each lane holds one trial, and all play the same block of their streams. After each
 * block the finished games are counted and the others packed together, so the lanes stay full.
 * Solo, the lanes hold consecutive blocks of one trial. That suits the stragglers of a crowd, and
 * games whose rules can leap over many draws at once. */

enum {
    CROWD = 4096,
    STRAGGLERS = LANES / 2,
    DRAWN_AHEAD = 512, /* blocks: the generator runs best undisturbed, and 8 kB stays in cache */
    BLOCKS_PER_POLL = 1 << 14,
};

/* Plays up to `draws` draws in each of GROUP vectors of games, which have made `done` so far.
 * Updates `state`, and counts in `used` the draws that each game took. */
typedef void CrowdRule(const Game *, const void *tables, u32s words[GROUP][4], uint64_t done,
                       uint32_t draws, u32s state[GROUP], u32s used[GROUP]);

/* Plays one game from draw `at` of `words` up to draw `end`, and returns where it stopped.
 * The trial had made `done` draws before the first word. */
typedef size_t SoloRule(const Game *, const uint32_t *words, uint64_t done, size_t at, size_t end,
                        uint64_t *state);

typedef struct {
    const Game *game;
    Run *run;
    RoundKeys keys;
    uint32_t draws_per_block;
    uint64_t unpolled_blocks;
} Player;

INLINE int in_play(const Game *game, uint64_t state) { return state - 1 < game->goal - 1; }
INLINE mask32 lanes_in_play(const Game *game, u32s state) {
    return below32(state - 1, all32(game->goal - 1));
}

INLINE int should_stop(Player *player, uint64_t blocks) {
    if ((player->unpolled_blocks += blocks) < BLOCKS_PER_POLL) return 0;
    player->unpolled_blocks = 0;
    return player->run->should_stop(player->run->context);
}

#include "totals.h"

/* Finishes a game that has made `done` draws. Returns 0 if told to stop. */
static int play_solo(Player *player, SoloRule *rule, uint64_t trial, uint64_t state, uint64_t done) {
    const Game *game = player->game;
    const uint32_t per_block = player->draws_per_block;
    uint32_t words[4 * DRAWN_AHEAD + PADDING] __attribute__((aligned(VECTOR_BYTES)));
    /* Start small, as the game may be nearly over. */
    for (size_t blocks = GROUP_LANES; in_play(game, state) && done < game->max_draws;
         blocks = smaller(2 * blocks, DRAWN_AHEAD)) {
        uint64_t block = done / per_block / GROUP_LANES * GROUP_LANES, before = block * per_block;
        draw_along_trial(&player->keys, trial, block, blocks, words);
        memset(words + 4 * blocks, 0, PADDING * sizeof *words);
        size_t end = smaller(blocks * per_block, game->max_draws - before);
        done = before + rule(game, words, before, done - before, end, &state);
        if (should_stop(player, blocks)) return 0;
    }
    count_game(player, trial, state, done);
    return 1;
}

/* Plays `playing` trials from `first`, which share their high word. Returns 0 if told to stop. */
INLINE int play_crowd(Player *player, CrowdRule *rule, const void *tables, SoloRule *solo,
                      uint64_t first, size_t playing) {
    const Game game = *player->game;
    const uint64_t high = first & ~(uint64_t)UINT32_MAX;
    uint32_t trials[CROWD + GROUP_LANES] __attribute__((aligned(VECTOR_BYTES)));
    uint32_t states[CROWD + GROUP_LANES] __attribute__((aligned(VECTOR_BYTES)));
    for (size_t i = 0; i < playing + GROUP_LANES; i++) {
        trials[i] = (uint32_t)first + (uint32_t)i;
        states[i] = game.start;
    }
    u32s words[DRAWN_AHEAD / LANES][4];
    uint64_t done = 0;
    for (uint64_t block = 0; playing > STRAGGLERS && done < game.max_draws; block++) {
        uint32_t draws = smaller(player->draws_per_block, game.max_draws - done);
        Round round = new_round();
        size_t kept = 0;
        /* Spare lanes hold games already lost, which take no draws and count for nothing. */
        memset(states + playing, 0, GROUP_LANES * sizeof *states);
        for (size_t i = 0; i < playing; i += GROUP_LANES) {
            if (i % DRAWN_AHEAD == 0)
                draw_across_trials(&player->keys, block, trials + i, high >> 32,
                                   smaller(DRAWN_AHEAD, playing - i), words);
            u32s state[GROUP], used[GROUP];
            UNROLL for (int v = 0; v < GROUP; v++) {
                state[v] = load32(states + i + v * LANES);
                used[v] = all32(0);
            }
            rule(&game, tables, words + i % DRAWN_AHEAD / LANES, done, draws, state, used);
            UNROLL for (int v = 0; v < GROUP; v++) {
                u32s trial = load32(trials + i + v * LANES);
                mask32 going = lanes_in_play(&game, state[v]);
                if (player->run->lengths) record_lanes(player, high, trial, state[v], done, used[v]);
                add_to_round(&round, &game, going, state[v], used[v]);
                store32(trials + kept, compress(going, trial));
                store32(states + kept, compress(going, state[v]));
                kept += __builtin_popcount(bits(going));
            }
        }
        count_round(player, &round, playing - kept, done);
        if (should_stop(player, playing)) return 0;
        playing = kept;
        done += draws;
    }
    if (done == game.max_draws) {
        count_timeouts(player, states, playing, done);
        return 1;
    }
    for (size_t i = 0; i < playing; i++)
        if (!play_solo(player, solo, high | trials[i], states[i], done)) return 0;
    return 1;
}

/* Fills in run->totals. With no crowd rule, every game is played solo. */
INLINE void simulate(const Game *game, Run *run, uint32_t draws_per_block, CrowdRule *rule,
                     const void *tables, SoloRule *solo) {
    Player player = {.game = game, .run = run, .draws_per_block = draws_per_block};
    expand_seed(run->seed, &player.keys);
    run->totals = (Totals){.shortest = UINT64_MAX};
    int crowded = rule && in_play(game, game->start) && game->max_draws && game->goal < INT32_MAX;
    for (uint64_t played = 0, count; played < run->trials; played += count) {
        uint64_t trial = run->first_trial + played, before_carry = (1ULL << 32) - (uint32_t)trial;
        count = crowded ? smaller(smaller(CROWD, run->trials - played), before_carry) : 1;
        int finished = crowded ? play_crowd(&player, rule, tables, solo, trial, count)
                               : play_solo(&player, solo, trial, game->start, 0);
        if (!finished || should_stop(&player, 1)) return;
    }
}
