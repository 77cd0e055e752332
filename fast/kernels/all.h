/* Every kernel, written once over the primitives of the path that includes this file. */
#include "bellman.h"
#include "decimals.h"
#include "draws.h"
#include "krylov.h"
#include "linear.h"
#include "mean.h"
#include "odds.h"
#include "stream.h"
/* These build on the ones above, and the games on the simulation. */
#include "batch.h"
#include "dense.h"
#include "simulation.h"

#include "board.h"
#include "chain.h"
#include "gambler.h"
#include "promo.h"

static const Simulation GAMES[] = {
    {"board", simulate_board},
    {"gambler", simulate_gambler},
    {"promo", simulate_promo},
    {"chain", simulate_chain},
    {NULL, NULL},
};

#define KERNELS(name)                                                                  \
    {name, expected_turns, means, read_decimals, convolve, blend, multiply_band, multiply_add, \
     multiply_wide, weigh, survey_row, eliminate, substitute, multiply_exactly, \
     multiply_compensated, bellman, answer_draws, sweep, bicgstab_start, bicgstab_step, gambler_odds, stream_words, GAMES}
