/* What the kernels offer to Cython. simd.pxd mirrors this file. */
#ifndef SQUAREONE_API_H
#define SQUAREONE_API_H

#include <stddef.h>
#include <stdint.h>

/* setup.py refuses the flags that it can see. This catches those of a wrapper or a spec file. */
#if __FAST_MATH__ || __FINITE_MATH_ONLY__ || __ASSOCIATIVE_MATH__ || __RECIPROCAL_MATH__
#error "squareone gives wrong answers with -ffast-math or any of its parts; remove that flag"
#endif

/* Entries that a kernel may read, and then ignore, past the end of a table, and of a matrix's row. */
enum { PADDING = 64, ROW_PADDING = 16 };

/* To a simulation, every game is a walk over numbered states. The states from 1 to `playing` are
 * in play. State 0 is ending 0, and state playing + k is ending k. The last ending is for games
 * that run out of time, and they add to their score the states that they have gained. */
typedef struct {
    uint64_t start, playing, endings;
    uint64_t max_draws;     /* the game runs out of time after so many */
    uint64_t opening;       /* steps that take no draw */
    const uint32_t *rules;  /* what the game's own header makes of them; padded */
} Game;

typedef struct { uint64_t low, high; } Uint128;

/* As in squareone/_run/totals.py. One call makes under 2^63 draws, and must score less than that
 * too, so no sum overflows, and no sum of squares. */
typedef struct {
    uint64_t *endings;
    uint64_t length, shortest, longest;
    int64_t score;
    Uint128 length_squares, score_squares;
} Totals;

/* Trials to play, and where their results go. */
typedef struct {
    uint64_t seed, first_trial, trials;
    int32_t *ending;            /* these three have an entry a trial, or are NULL */
    int64_t *length, *score;
    uint64_t *path;             /* for one trial, the state after each draw; or NULL */
    int (*should_stop)(void *); /* asked often; a nonzero answer abandons the run */
    void *context;
    Totals totals;
} Run;

typedef struct {
    const char *name;
    void (*simulate)(const Game *, Run *);
} Simulation;

/* Boards of equal length, a row each. Strides are in bytes. */
typedef struct {
    const char *data;
    size_t rows, columns;
    ptrdiff_t row_stride, column_stride;
    int single; /* whether they are floats, and not doubles */
} Batch;

typedef struct { int32_t row, column; double value; } Entry;

/* The two triangles of a sparse system, and its diagonal less 2. See krylov.h. */
typedef struct {
    const Entry *entries[2];
    ptrdiff_t counts[2], size;
    const double *shift;
    int has_long_rows;
} Sweeps;

typedef struct {
    const Sweeps *sweeps;
    int transposed;
    double *vectors[8], rho, beta, omega;
    double residual, solution; /* their norms */
} Krylov;

/* A decision process, in blocks of states. Block b has the slots from first[b] up to first[b + 1],
 * one for each action of its states. A slot has `width` rows from `begin`, one for each move, with an
 * entry for each state. Padding has a chance of 0, and a missing action has a reward of NaN.
 * If the first `to` of a row is negative, the row leads to the states from its complement on. */
enum { STATES_AT_ONCE = 8, SHORT_SUM = 4 }; /* a longer sum keeps what its additions lose */
typedef struct {
    ptrdiff_t states; /* a multiple of that */
    int *first, *begin, *width, *to;
    double *chance, *reward, *reward_low;
    float *tail; /* the share by which a chance falls short of the one that was meant */
    double factor, factor_low, tie;
    int is_relative; /* whether a wide worth is given less the x of its state */
} Bellman;

/* Dense chains of one size, and a question about each. Strides are in doubles, and may be 0. */
enum { CHECK, ENDINGS, LONG_RUN, TOTAL, AFTER };
typedef struct { const double *at; ptrdiff_t by_draw, by_state; } Amounts;
typedef struct {
    const double *matrices;
    ptrdiff_t strides[3], size, start;
    int question, is_summed; /* whether the answer is one number: its mean or total of the costs */
    Amounts costs, final;    /* with no costs, each step counts; with no final amounts, they are 0 */
    double factor, odds;     /* a discount f, and (1 - f) / f */
    int64_t steps;           /* for AFTER */
    double *out;             /* a row for each draw, which begins with NaN if it is left undone */
} Draws;

/* One vector path. Each function is described where it is defined. */
typedef struct {
    const char *name;
    double (*expected_turns)(const double *probabilities, size_t count);
    int (*means)(const Batch *, double *out);
    size_t (*read_decimals)(const char **text, const char *end, double *out, size_t most);
    void (*convolve)(const double *a, ptrdiff_t a_count, const double *b, ptrdiff_t b_count,
                     ptrdiff_t first, double *out, ptrdiff_t count);
    void (*blend)(const double *from, double *to, size_t count, double p, double q);
    void (*multiply_band)(const double *band, const int *offsets, int diagonals,
                          const double *from, double *to, ptrdiff_t size);
    void (*multiply_add)(const double *a, const double *b, double *c, ptrdiff_t rows,
                         ptrdiff_t depth, ptrdiff_t columns, ptrdiff_t stride);
    void (*multiply_wide)(const double *a, const double *b, double *c, ptrdiff_t rows,
                          ptrdiff_t size, ptrdiff_t half);
    void (*weigh)(const double *weights, const double *values, double less, ptrdiff_t count,
                  double sums[2]);
    void (*survey_row)(const double *row, ptrdiff_t count, double out[4]);
    int (*eliminate)(double *a, ptrdiff_t stride, ptrdiff_t top, ptrdiff_t bottom, ptrdiff_t first,
                     ptrdiff_t last, ptrdiff_t end, double *inverses);
    void (*substitute)(const double *a, ptrdiff_t stride, ptrdiff_t size, const double *inverses,
                       double *x, double *work, int transposed);
    void (*multiply_exactly)(const double *x, const double *a, ptrdiff_t stride, ptrdiff_t size,
                             double *high, double *low);
    void (*multiply_compensated)(const double *a, const double *b, double *c, ptrdiff_t rows,
                                 ptrdiff_t size, ptrdiff_t stride);
    void (*bellman)(const Bellman *, const double *x, double *out, uint32_t *choice, double *worths,
                    int is_wide);
    void (*answer_draws)(const Draws *, ptrdiff_t first, ptrdiff_t end, double *room);
    void (*sweep)(const Sweeps *, double *y, int triangle, int transposed);
    void (*bicgstab_start)(Krylov *), (*bicgstab_step)(Krylov *);
    void (*gambler_odds)(const double *behind, const double *ahead, const double *p,
                         const double *excess, size_t count, double *win, double *lose,
                         double *bets);
    void (*words)(uint64_t seed, uint64_t trial, uint64_t block, size_t blocks, uint32_t *out);
    const Simulation *games; /* ended by one with no name */
} Kernels;

/* The paths that this CPU can run, widest first, ended by NULL. */
const Kernels **supported_kernels(void);

/* Each method, and each side of a size threshold, says that it was reached, so that a test can
 * assert it. Names are kept only while a test is tracing, and the first NULL ends them. */
enum { MOST_TRACED = 256 };
extern int tracing;
extern const char *traced[MOST_TRACED + 1];
void trace(const char *method);
static inline void reached(const char *method) {
    if (__builtin_expect(tracing, 0)) trace(method);
}

#endif
