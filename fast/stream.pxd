from .simd cimport Game, Simulation


cdef tuple tally(Simulation simulation, const Game *game, seed, trials, bint per_game, heartbeat)
