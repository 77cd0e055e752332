/* The rules of Back to Square 1, for simulation.h. */

INLINE void board_crowd(const Game *game, const void *tables, u32s words[GROUP][4], uint64_t done,
                        uint32_t draws, u32s square[GROUP], u32s used[GROUP]) {
    UNROLL for (int turn = 0; turn < 4; turn++)
        UNROLL for (int v = 0; v < GROUP; v++) {
            mask32 going = lanes_in_play(game, square[v]);
            u32s highest = look_up32(game->highest, game->goal + 1, square[v]);
            u32s next = pick32(below32(highest, words[v][turn]), all32(1), square[v] + 1);
            square[v] = pick32(going, next, square[v]);
            used[v] = pick32(going, used[v] + 1, used[v]);
        }
}

/* Supposes that every turn moves on, and looks for the first word that says otherwise. */
static size_t board_solo(const Game *game, const uint32_t *words, uint64_t done, size_t at,
                         size_t end, uint64_t *state) {
    const uint32_t *highest = game->highest;
    uint64_t square = *state;
    while (at < end && square < game->goal) {
        size_t reach = smaller(end - at, game->goal - square), clear = 0;
        for (; clear < reach; clear += GROUP_LANES) {
            uint64_t setbacks = 0;
            UNROLL for (int i = 0; i < GROUP_LANES; i += LANES) {
                u32s limits = load32(highest + square + clear + i);
                setbacks |= (uint64_t)bits(below32(limits, load32(words + at + clear + i))) << i;
            }
            if (setbacks) {
                clear += __builtin_ctzll(setbacks);
                break;
            }
        }
        at += smaller(clear + 1, reach);
        square = clear < reach ? 1 : square + reach;
    }
    *state = square;
    return at;
}

static void simulate_board(const Game *game, Run *run) {
    if (game->long_attempts) simulate(game, run, 4, NULL, NULL, board_solo);
    else simulate(game, run, 4, board_crowd, NULL, board_solo);
}
