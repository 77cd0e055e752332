from ..support.extended cimport Extended
from .component cimport Component


cdef bint is_free(Component component) noexcept
cdef Component with_plateaus_merged(Component component, const Extended *x, double step, int *group)
