/* The rules of Back to Square 1, for simulation.h. The state is the square, and `rules` has for
 * each square the highest word that moves on. */

/* From this many turns between setbacks, scanning one game beats a gather for each turn. */
enum { LONG_ATTEMPT = 24 };

INLINE void board_crowd(const Game *game, const void *tables, u32s words[GROUP][4], uint64_t done,
                        uint32_t draws, Lanes *lanes) {
    u32s *square = lanes->state, *used = lanes->used;
    UNROLL for (int turn = 0; turn < 4; turn++)
        UNROLL for (int v = 0; v < GROUP; v++) {
            mask32 going = lanes_in_play(game, square[v]);
            u32s highest = look_up32(game->rules, game->playing + 2, square[v]);
            u32s next = pick32(below32(highest, words[v][turn]), all32(1), square[v] + 1);
            square[v] = pick32(going, next, square[v]);
            used[v] = pick32(going, used[v] + 1, used[v]);
        }
}

/* Supposes that every turn moves on, and looks for the first word that says otherwise. */
static size_t board_solo(const Game *game, const uint32_t *words, uint64_t done, size_t at,
                         size_t end, Position *now) {
    const uint32_t *highest = game->rules;
    uint64_t square = now->state;
    while (at < end && square <= game->playing) {
        size_t reach = smaller(end - at, game->playing + 1 - square), clear = 0;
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
    now->state = square;
    return at;
}

static void simulate_board(const Game *game, Run *run) {
    double reach = 1, attempt = 0;
    for (size_t square = 1; square <= game->playing && reach > 0.01 && attempt < LONG_ATTEMPT;) {
        attempt += reach;
        reach *= game->rules[square++] * 0x1p-32;
    }
    if (attempt >= LONG_ATTEMPT) simulate(game, run, (Rules){4, board_solo});
    else simulate(game, run, (Rules){4, board_solo, board_crowd});
}
