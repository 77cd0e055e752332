/* Philox4x32-10, a block to a lane. docs/stream.md is the specification. */

/* Blocks are made a group of vectors at a time, PARALLEL of them interleaved: enough to hide the
 * latency of a multiplication, and few enough to stay mostly in registers. */
enum { GROUP = 4, GROUP_LANES = GROUP * LANES, PARALLEL = VECTOR_BYTES == 64 ? 4 : 2 };

typedef struct { u64s low[10], high[10]; } RoundKeys;

INLINE void expand_seed(uint64_t seed, RoundKeys *keys) {
    for (uint32_t round = 0; round < 10; round++) {
        keys->low[round] = all64((uint32_t)seed + round * 0x9E3779B9u);
        keys->high[round] = all64((uint32_t)(seed >> 32) + round * 0xBB67AE85u);
    }
}

/* Turns PARALLEL vectors of counters into blocks. A product needs 64 bits, so even and odd
 * lanes are worked apart, each in the low half of a wide lane whose high half is ignored. */
INLINE void philox(const RoundKeys *keys, u32s (*counters)[4], u32s (*block)[4]) {
    u64s x[2 * PARALLEL][4];
    UNROLL for (int half = 0; half < 2 * PARALLEL; half++)
        UNROLL for (int word = 0; word < 4; word++)
            x[half][word] = (u64s)counters[half / 2][word] >> (half % 2 * 32);
    UNROLL for (int round = 0; round < 10; round++)
        UNROLL for (int half = 0; half < 2 * PARALLEL; half++) {
            u64s first = multiply_low(x[half][0], all64(0xD2511F53));
            u64s second = multiply_low(x[half][2], all64(0xCD9E8D57));
            x[half][0] = (second >> 32) ^ x[half][1] ^ keys->low[round];
            x[half][2] = (first >> 32) ^ x[half][3] ^ keys->high[round];
            x[half][1] = second;
            x[half][3] = first;
        }
    UNROLL for (int v = 0; v < PARALLEL; v++)
        UNROLL for (int word = 0; word < 4; word++)
            block[v][word] = (u32s)((x[2 * v][word] & UINT32_MAX) | x[2 * v + 1][word] << 32);
}

/* The same block of some trials, which share their high word. Fills whole groups. */
static void draw_across_trials(const RoundKeys *keys, uint64_t block, const uint32_t *trial_low,
                               uint32_t trial_high, size_t trials, u32s (*restrict words)[4]) {
    for (size_t first = 0; first * LANES < trials || first % GROUP; first += PARALLEL) {
        u32s counters[PARALLEL][4];
        UNROLL for (int v = 0; v < PARALLEL; v++) {
            counters[v][0] = all32(block);
            counters[v][1] = all32(block >> 32);
            counters[v][2] = load32(trial_low + (first + v) * LANES);
            counters[v][3] = all32(trial_high);
        }
        philox(keys, counters, words + first);
    }
}

/* One block of a trial in each lane of a group: `block`, and every `stride`-th after it. */
static void draw_across_stretches(const RoundKeys *keys, uint64_t trial, uint64_t block,
                                  uint32_t stride, u32s (*restrict words)[4]) {
    u32s offset;
    for (int lane = 0; lane < LANES; lane++) offset[lane] = lane;
    offset *= stride;
    for (int first = 0; first < GROUP; first += PARALLEL) {
        u32s counters[PARALLEL][4];
        UNROLL for (int v = 0; v < PARALLEL; v++, offset += LANES * stride) {
            const u32s low = offset + (uint32_t)block, high = all32(block >> 32);
            counters[v][0] = low;
            counters[v][1] = pick32(below32(low, offset), high + 1, high);
            counters[v][2] = all32(trial);
            counters[v][3] = all32(trial >> 32);
        }
        philox(keys, counters, words + first);
    }
}

/* Within each 16 bytes, lane j of out[i] becomes lane i of in[j]. */
INLINE void transpose(const u32s in[4], u32s out[4]) {
    const u32s a = zip_low(in[0], in[2]), b = zip_low(in[1], in[3]);
    const u32s c = zip_high(in[0], in[2]), d = zip_high(in[1], in[3]);
    out[0] = zip_low(a, b);
    out[1] = zip_high(a, b);
    out[2] = zip_low(c, d);
    out[3] = zip_high(c, d);
}

/* Consecutive blocks of one trial, in reading order. `block` and `blocks` are multiples of
 * GROUP_LANES, so the counter never carries within a vector. */
static void draw_along_trial(const RoundKeys *keys, uint64_t trial, uint64_t block, size_t blocks,
                             uint32_t *out) {
    u32s order; /* deals the blocks to the lanes so that transposing leaves them in order */
    for (int lane = 0; lane < LANES; lane++) order[lane] = lane % 4 * (LANES / 4) + lane / 4;
    for (; blocks; blocks -= PARALLEL * LANES, block += PARALLEL * LANES) {
        u32s words[PARALLEL][4];
        UNROLL for (int v = 0; v < PARALLEL; v++) {
            words[v][0] = order + (uint32_t)(block + v * LANES);
            words[v][1] = all32(block >> 32);
            words[v][2] = all32(trial);
            words[v][3] = all32(trial >> 32);
        }
        philox(keys, words, words);
        UNROLL for (int v = 0; v < PARALLEL; v++, out += 4 * LANES) {
            u32s in_order[4];
            transpose(words[v], in_order);
            UNROLL for (int i = 0; i < 4; i++) store32(out + i * LANES, in_order[i]);
        }
    }
}

/* As draw_along_trial. Multiples of PADDING suit every path. */
static void stream_words(uint64_t seed, uint64_t trial, uint64_t block, size_t blocks,
                         uint32_t *out) {
    RoundKeys keys;
    expand_seed(seed, &keys);
    draw_along_trial(&keys, trial, block, blocks, out);
}
