from ..linear.solver cimport Solver, Vector
from ..support.extended cimport Extended
from .rewards cimport Rewards
from .structure cimport Structure


cdef Vector visits_of(Structure moves, Solver solver, Vector x)
cdef dict chances_in(Structure moves, const Extended *x)
cdef Vector means_of(Structure moves, Rewards rewards, Solver solver, Vector x)
cdef Vector losses_of(Structure moves, Rewards rewards, Solver solver, Vector x)
