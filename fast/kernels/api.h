/* What the kernels offer to Cython. simd.pxd mirrors this file. */
#ifndef SQUAREONE_API_H
#define SQUAREONE_API_H

#include <stddef.h>
#include <stdint.h>

/* Entries that a kernel may read, and then ignore, past the end of a table. */
enum { PADDING = 64 };

/* To a simulation every game is a walk over states. It is lost on 0 and won on `goal`.
 *   gambler: the money;  board: the square;  promo: one more than the prizes found. */
typedef struct {
    uint64_t start, goal;
    uint64_t max_draws;         /* the game runs out of time after so many */
    uint64_t opening;           /* turns that take no draw: 1 on a board, otherwise 0 */
    uint64_t threshold;         /* gambler: a word below this wins, */
    int fair;                   /*   unless p is exactly 1/2 and a bet takes one bit */
    const uint32_t *highest;    /* board: by square, the highest word that moves on; padded */
    int long_attempts;          /* board: setbacks are rare, so scan one game at a time */
    uint32_t cells, prizes, red_cards;  /* promo */
} Game;

typedef struct { uint64_t low, high; } Uint128;

/* One call cannot make 2^63 draws, so no sum overflows, and no sum of squares. */
typedef struct {
    uint64_t wins, losses, timeouts;
    uint64_t length, shortest, longest;
    int64_t gain;               /* final state minus start, over the timeouts */
    Uint128 length_squares, gain_squares;
} Totals;

/* Trials to play, and where their results go. */
typedef struct {
    uint64_t seed, first_trial, trials;
    int64_t *gains, *lengths;   /* one entry a trial, or NULL */
    int (*should_stop)(void *); /* asked often; a nonzero answer abandons the run */
    void *context;
    Totals totals;
} Run;

typedef void (*Simulation)(const Game *, Run *);

/* One vector path. Each function is described where it is defined. */
typedef struct {
    const char *name;
    double (*expected_turns)(const double *probabilities, size_t count);
    size_t (*read_decimals)(const char **text, const char *end, double *out, size_t most);
    double (*dot)(const double *a, const double *b, size_t count);
    void (*blend)(const double *from, double *to, size_t count, double p, double q);
    void (*words)(uint64_t seed, uint64_t trial, uint64_t block, size_t blocks, uint32_t *out);
    Simulation simulate_board, simulate_gambler, simulate_promo;
} Kernels;

/* The paths that this CPU can run, widest first, ended by NULL. */
const Kernels **supported_kernels(void);

#endif
