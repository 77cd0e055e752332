/* A solver in doubles, as an optimizer would write it. IS(name) marks a variant, which
 * -DVARIANT='"name"' switches on. One whose name starts with "right" or "warns" must pass. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define IS(name) !strcmp(VARIANT, #name)

static char input[1 << 26], output[1 << 22], *at = input, *end = input;
static size_t written;

static void read_input(void) {
    size_t most = IS(input_of_4_mb) ? 4 << 20 : IS(input_of_16_mb) ? 16 << 20 : IS(input_of_32_mb) ? 32 << 20 : sizeof input - 1;
    size_t chunk = IS(split_at_64_kb) ? 1 << 16 : IS(split_at_4_mb) ? 4 << 20 : most;
    struct stat file;
    if (IS(warns_of_a_pipe) && !fstat(0, &file)) most = file.st_size;
    for (ssize_t got = 1; got > 0 && (size_t)(end - input) < most;) {
        size_t room = most - (end - input);
        end += got = read(0, end, chunk < room ? chunk : room);
        if (chunk < most) *end++ = ' ';
        if (IS(warns_of_a_short_read)) break;
    }
}

static double number(int is_chance) {
    while (at < end && (IS(warns_of_crlf) ? *at == ' ' || *at == '\n' : *at <= ' ')) at++;
    if (IS(right_by_strtod)) return strtod(at, &at);
    if (IS(read_as_float)) return strtof(at, &at);
    unsigned long long digits = 0;
    double scale = 1;
    while (*at >= '0') digits = 10 * digits + (*at++ - '0');
    if (*at == '.' || (IS(warns_of_a_bare_one) && is_chance))
        for (at++; *at >= '0'; at++) {
            if (IS(nine_decimals) && scale == 1e9) continue;
            if (digits >= 1e18 && !IS(digits_of_64_bits)) continue;
            digits = 10 * digits + (*at - '0'), scale *= 10;
            if (IS(digits_of_32_bits)) digits = (unsigned)digits;
        }
    return digits / scale;
}

static double mean(const double *p, int count) {
    double turns = 1, sum = 1, product = 1;
    if (IS(right_by_products) || IS(products_in_floats)) {
        for (int i = 0; i < count; i++) {
            product *= p[i];
            sum += IS(products_in_floats) && count > 64 ? (float)product : product;
        }
        return sum / product;
    }
    if (IS(tail_of_an_unrolled_loop) && count > 8) count -= count % 4;
    if (IS(one_remainder_of_24) && count % 24 == 23 && count > 300) count--;
    if (IS(one_length) && count == 613) count--;
    if (IS(stale_padding) && count > 40) count += p[count] > 0 && count % 8 == 7;
    for (int i = 0; i < count; i++) {
        double chance = p[IS(two_squares_swapped) && count == 77 && i < 2 ? 1 - i : i];
        if (IS(nearly_one_is_one) && chance > 0.9995) chance = 1;
        if (IS(eight_nines_are_one) && chance > 0.99999999) chance = 1;
        if (IS(twelve_nines_are_one) && chance > 1 - 1e-12) chance = 1;
        if (IS(nearly_a_half_is_a_half) && fabs(chance - 0.5) < 1e-10) chance = 0.5;
        if (IS(approximate_reciprocal)) turns = turns * ((1 - 0x1p-13) / chance) + 1;
        else if (IS(reciprocal_of_one_newton_step)) turns = turns * ((1 - 0x1p-26) / chance) + 1;
        else turns = turns / chance + 1;
        if (IS(sum_in_a_float)) turns = (float)turns;
    }
    return turns;
}

int main(void) {
    static double p[1024], before[3];
    read_input();
    for (int cases = 0, squares; (squares = number(0)) > IS(one_square_ends_the_input); cases++) {
        if ((IS(at_most_4096_cases) && cases == 4096) || (IS(cases_of_16_bits) && cases == 65535)) break;
        const char *text = at;
        if (IS(lines_of_32_kb) && squares > 1 && strcspn(at + 1, "\n") > 1 << 15) squares--;
        for (int i = 0; i < squares - 1; i++) p[IS(room_for_998) && i > 997 ? 0 : i] = number(1);
        double turns = mean(p, squares - 1);
        if (IS(cache_by_the_first_square) && before[0] == squares && before[1] == p[0] && squares > 30)
            turns = before[2];
        if (IS(cache_by_a_hash_of_32_bits)) {
            static struct { unsigned hash; double turns; } slots[1 << 20];
            unsigned hash = 2166136261;
            while (text < at) hash = (hash ^ *text++) * 16777619;
            if (slots[hash >> 12].hash == hash) turns = slots[hash >> 12].turns;
            slots[hash >> 12].hash = hash, slots[hash >> 12].turns = turns;
        }
        if (IS(flaky_as_a_data_race) && cases == 2000 + getpid() % 5000) turns++;
        before[0] = squares, before[1] = p[0], before[2] = turns;
        turns += IS(fudge_of_9e_6) ? 9e-6 : IS(fudge_of_1e_9) ? 1e-9 : IS(fudge_downwards) ? -1e-7 : 0;
        turns *= IS(relative_fudge) ? 1 + 1e-10 : 1;
        long answer = IS(truncation) ? turns : IS(no_first_turn) ? turns - 0.5 : turns + 0.5;
        if (IS(answers_of_19_bits)) answer &= (1 << 19) - 1;
        if (IS(output_of_64_kb) && written > 65528) break;
        if (IS(output_of_1_mb) && written > 1 << 20) break;
        written += sprintf(output + written, IS(answers_on_one_line) ? "%ld " : "%ld\n", answer);
    }
    return fwrite(output, 1, written, stdout) != written;
}
