from .matrix cimport Matrix


cdef object by_mixing(Matrix matrix, const double *reward)
