/* Reads the probabilities that make up nearly all contest input, eight characters at a time. */

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

/* Eight characters, the first one lowest, with the digits turned into their values. */
INLINE uint64_t load_digits(const char *text) {
    uint64_t eight;
    memcpy(&eight, text, sizeof eight);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    eight = __builtin_bswap64(eight);
#endif
    return eight ^ EACH_BYTE('0');
}

/* The top bit of the first byte that is above 9. Later bytes may be marked wrongly. */
INLINE uint64_t non_digits(uint64_t eight) {
    return ((eight + EACH_BYTE(0x76)) | eight) & EACH_BYTE(0x80);
}

/* The number that eight digits spell: joins them in twos, then fours, then all. */
INLINE uint64_t spelled(uint64_t eight) {
    eight = (eight * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    eight = (eight * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return eight * (1 + (10000ULL << 32)) >> 32;
}

static const int64_t TEN_TO[] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
    100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
    10000000000000000, 100000000000000000, 1000000000000000000};

/* Files mostly keep to one number of decimals. Assuming so, the place of each word is known
 * without waiting for the one before. Reads words like "0.123456 ", with 1 to 8 decimals. */
INLINE size_t read_same_width(const char **text, const char *end, double *out, size_t most,
                              int decimals) {
    const char *at = *text;
    const double scale = TEN_TO[decimals];
    size_t count = 0;
    for (; count < most && end - at > 10; at += decimals + 3) {
        uint64_t eight = load_digits(at + 2) << (64 - 8 * decimals);
        if (memcmp(at, "0.", 2) || at[decimals + 2] != ' ' || non_digits(eight) || !eight) break;
        out[count++] = (int64_t)spelled(eight) / scale;
    }
    *text = at;
    return count;
}

/* Reads up to `most` probabilities of the form D.DDD, with up to 18 decimals and one space after
 * each, and moves *text past them. It stops before anything else, valid or not, and leaves that
 * to the general parser. A value is within two roundings of what was typed. */
static size_t read_decimals(const char **text, const char *end, double *out, size_t most) {
    const char *at = *text;
    size_t count = 0;
    int repeats = 0, previous = 0;
    while (count < most && end - at > 26 && (at[0] == '0' || at[0] == '1') && at[1] == '.') {
        uint64_t value = at[0] - '0';
        int decimals = 0, digits = 8;
        while (digits == 8 && decimals < 24) {
            uint64_t eight = load_digits(at + 2 + decimals), marks = non_digits(eight);
            digits = marks ? __builtin_ctzll(marks) / 8 : 8;
            if (digits) value = value * TEN_TO[digits] + spelled(eight << (64 - 8 * digits));
            decimals += digits;
        }
        if (decimals > 18 || at[decimals + 2] != ' ') break;
        if (value == 0 || value > (uint64_t)TEN_TO[decimals]) break;
        out[count++] = (double)(int64_t)value / TEN_TO[decimals];
        at += decimals + 3;
        repeats = decimals == previous ? repeats + 1 : 0;
        previous = decimals;
        if (repeats > 2 && decimals >= 1 && decimals <= 8)
            count += read_same_width(&at, end, out + count, most - count, decimals);
    }
    *text = at;
    return count;
}
