/* Solves chains by elimination or, if the variant speaks of sweeps, by Gauss-Seidel iteration. The
 * variants are as in solver.c. Only GTH elimination, which never subtracts, passes --strict. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS(name) !strcmp(VARIANT, #name)

static double matrix[300][301], costs[300], x[300];

static double sweep(int n) {
    memset(x, 0, sizeof x);
    for (long sweeps = 1;; sweeps++) {
        double change = 0, largest = 0, before = x[0];
        for (int i = 0; i < n; i++) {
            double sum = costs[i];
            for (int j = 0; j < n; j++) sum += matrix[i][j] * x[j];
            int is_absolute = IS(sweeps_to_an_absolute_1e_14) || IS(sweeps_judged_by_the_largest);
            if (sum > x[i]) change = fmax(change, (sum - x[i]) / (is_absolute ? 1 : sum));
            largest = fmax(largest, x[i] = sum);
        }
        if (IS(sweeps_judged_by_the_largest) && change) change /= largest;
        if (change <= (IS(right_by_sweeps_to_1e_12) ? 1e-12 : IS(sweeps_to_1e_10) ? 1e-10 : IS(right_by_sweeps) ? 0 : 1e-14)) break;
        if (sweeps == (IS(at_most_20000_sweeps) ? 20000 : IS(at_most_a_million_sweeps) ? 1000000 : 0)) break;
        if (IS(sweeps_until_the_start_is_still) && x[0] == before) break;
    }
    return x[0];
}

static double eliminate(int n) {
    for (int last = n - 1;; last--) {
        double leave = 1 - matrix[last][last];
        if (IS(strict_right_by_gth)) {
            leave = matrix[last][n];
            for (int j = 0; j < last; j++) leave += matrix[last][j];
        }
        if (IS(pivots_below_1e_9_are_endings) && leave < 1e-9) leave = INFINITY;
        if (!last) return costs[0] / leave;
        for (int i = 0; i < last; i++) {
            double visits = matrix[i][last] / leave;
            if (IS(fill_below_1e_6_dropped) && visits < 1e-6 && n > 5) continue;
            if (IS(multipliers_in_floats)) visits = (float)visits;
            costs[i] += visits * costs[last], matrix[i][n] += visits * matrix[last][n];
            int count = IS(tail_dropped_from_272_states) && last >= 272 ? last & ~15 : last;
            for (int j = 0; j < count; j++) matrix[i][j] += visits * matrix[last][j];
        }
    }
}

int main(void) {
    for (int n, moves, from, to, chains = 0; scanf("%d %d", &n, &moves) == 2 && n; chains++) {
        int ways[300] = {0};
        char word[64];
        if (IS(at_most_1024_chains) && chains == 1024) break;
        for (int i = 0; i < n; i++) {
            memset(matrix[i], 0, sizeof matrix[i]), matrix[i][n] = 1;
            if (!IS(costs_not_cleared)) costs[i] = 0;
        }
        for (int move = 0; move < moves; move++) {
            double p, cost;
            scanf("%d %d %63s %lf", &from, &to, word, &cost);
            if (IS(words_of_31_characters)) word[31] = 0, word[0] += strlen(word) == 31;
            p = atof(word), ways[from]++;
            if (IS(room_for_16_moves_a_state) && ways[from] > 16) continue;
            if (IS(room_for_512_moves_a_state) && ways[from] > 512) continue;
            if (IS(row_pointers_of_16_bits) && move > 65535) continue;
            if (IS(chances_below_1e_9_pruned) && p < 1e-9) continue;
            if (IS(chances_below_1e_18_pruned) && p < 1e-18) continue;
            if (IS(chances_in_floats)) p = (float)p;
            if (IS(states_of_8_bits)) to &= 255;
            if (IS(parallel_moves_lost)) matrix[from][to] = 0;
            if (!(IS(self_loops_lost) && from == to)) matrix[from][to] += p;
            costs[from] += p * cost, matrix[from][n] = 0;
        }
        const char *format = IS(six_digits) ? "%g\n" : IS(twelve_decimals) ? "%.12f\n" : "%.12g\n";
        printf(format, strstr(VARIANT, "sweeps") ? sweep(n) : eliminate(n));
    }
}
