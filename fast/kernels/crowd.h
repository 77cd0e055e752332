/* Games side by side: in vectors while a rule plays them, and in memory between blocks. */

enum { CROWD = 4096 };

/* `used` and `score` start each block at 0. */
typedef struct { u32s state[GROUP], used[GROUP], score[GROUP]; } Lanes;

typedef uint32_t Column[CROWD + GROUP_LANES] __attribute__((aligned(VECTOR_BYTES)));
typedef struct { Column trial, state, used, score_low, score_high; } Games;

typedef struct { uint64_t state, score; } Position; /* a score that is too large wraps round */

INLINE int in_play(const Game *game, uint64_t state) { return state - 1 < game->playing; }
INLINE mask32 lanes_in_play(const Game *game, u32s state) {
    return below32(state - 1, all32(game->playing));
}

/* out[i] = table[index + i]. A load for each lane is quicker than four gathers. */
INLINE void look_up_four(const uint32_t *table, u32s index, u32s out[4]) {
    uint32_t places[LANES];
    store32(places, index);
    __asm__("" : "+m"(places)); /* keeps the compiler from extracting them, which is slower */
    u32s rows[4];
    UNROLL for (int i = 0; i < 4; i++) {
        const void *at[PIECES];
        UNROLL for (int piece = 0; piece < PIECES; piece++)
            at[piece] = table + places[4 * piece + i];
        rows[i] = load_pieces(at);
    }
    transpose(rows, out);
}

INLINE Position position(const Games *games, size_t i, int scored) {
    uint64_t score = scored ? (uint64_t)games->score_high[i] << 32 | games->score_low[i] : 0;
    return (Position){games->state[i], score};
}

INLINE void add_score(u32s *low, u32s *high, u32s score) {
    *low += score;
    *high = pick32(below32(*low, score), *high + 1, *high);
}

/* Writes the chosen lanes of vector v, which came from `source` at `from`, and counts them. */
INLINE size_t pack(Games *games, size_t to, mask32 chosen, const Games *source, size_t from,
                   const Lanes *lanes, int v, int scored) {
    store32(games->trial + to, compress(chosen, load32(source->trial + from)));
    store32(games->state + to, compress(chosen, lanes->state[v]));
    if (scored) {
        u32s low = load32(source->score_low + from), high = load32(source->score_high + from);
        add_score(&low, &high, lanes->score[v]);
        store32(games->score_low + to, compress(chosen, low));
        store32(games->score_high + to, compress(chosen, high));
    }
    return __builtin_popcount(bits(chosen));
}
