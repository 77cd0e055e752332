"""The Cython twins of `squareone.reference`: the same names and results, by faster routes.

Functions here take plain values that have already been checked. The vector kernels are in
kernels/, and `simd` picks which build of them runs.
"""
