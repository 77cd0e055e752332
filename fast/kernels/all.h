/* Every kernel, written once over the primitives of the path that includes this file. */
#include "decimals.h"
#include "linear.h"
#include "mean.h"
#include "stream.h"
/* These build on the stream, and the games on the simulation. */
#include "simulation.h"

#include "board.h"
#include "gambler.h"
#include "promo.h"

#define KERNELS(name)                                               \
    {name, expected_turns, read_decimals, dot, blend, stream_words, \
     simulate_board, simulate_gambler, simulate_promo}
