/* squareone from C, C++ or Cython: the random stream, and a board's mean. It needs no linking.
 *
 * These names keep working in every release. A release that adds one raises the version.
 * All are safe to call from any thread, without the GIL, but for import_squareone. */
#ifndef SQUAREONE_H
#define SQUAREONE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define SQUAREONE_API_VERSION 1
#define SQUAREONE_STREAM_VERSION 1

/* The four words of one block of one trial: Philox4x32-10. */
static inline void squareone_stream_block(uint64_t seed, uint64_t trial, uint64_t block,
                                          uint32_t words[4]) {
    uint32_t a = (uint32_t)block, b = (uint32_t)(block >> 32);
    uint32_t c = (uint32_t)trial, d = (uint32_t)(trial >> 32);
    uint32_t key_low = (uint32_t)seed, key_high = (uint32_t)(seed >> 32);
    for (int turn = 0; turn < 10; turn++, key_low += 0x9E3779B9u, key_high += 0xBB67AE85u) {
        const uint64_t first = (uint64_t)0xD2511F53u * a, second = (uint64_t)0xCD9E8D57u * c;
        a = (uint32_t)(second >> 32) ^ b ^ key_low, b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ key_high, d = (uint32_t)first;
    }
    words[0] = a, words[1] = b, words[2] = c, words[3] = d;
}

/* A draw with this chance, from 0 to 1, succeeds if its word is below the threshold. */
static inline uint64_t squareone_threshold(double chance) {
    return ((uint64_t)(chance * 8589934592.0) + 1) >> 1;
}

/* What the package lends to this file. Later versions only add to its end. */
typedef struct {
    int version;
    double (*expected_turns)(const double *probabilities, size_t count);
} squareone_api_t;

static inline const squareone_api_t **squareone_api_(void) {
    static const squareone_api_t *api;
    return &api;
}

/* The mean turns on a board of count + 1 squares, or NaN unless each chance is in (0, 1]. */
static inline double squareone_expected_turns(const double *probabilities, size_t count) {
    double turns = 1;
    if (*squareone_api_()) return (*squareone_api_())->expected_turns(probabilities, count);
    for (size_t i = 0; i < count; i++) {
        if (!(probabilities[i] > 0 && probabilities[i] <= 1)) return NAN;
        turns = turns / probabilities[i] + 1;
    }
    return turns;
}

#ifdef Py_PYTHON_H
/* In a Python extension: has this file's squareone_expected_turns run on the vector kernels.
 * Call it once, as the module starts. It returns 0, or -1 with an exception set. */
static inline int import_squareone(void) {
    PyObject *module = PyImport_ImportModule("squareone.fast.exports");
    if (!module) return -1;
    const void *api = PyCapsule_Import("squareone.fast.exports.API", 0);
    Py_DECREF(module);
    if (!api) return -1;
    if (((const squareone_api_t *)api)->version < SQUAREONE_API_VERSION) {
        PyErr_SetString(PyExc_ImportError, "this module was built with a newer squareone");
        return -1;
    }
    *squareone_api_() = (const squareone_api_t *)api;
    return 0;
}
#endif

#endif
