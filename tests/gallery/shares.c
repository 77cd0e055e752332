/* Finds stationary distributions by elimination or, if the variant speaks of steps, by the power
 * method. The variants are as in solver.c. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#define IS(name) !strcmp(VARIANT, #name)

static double matrix[300][300], x[300], next[300];

static void step(int n) {
    double stay = IS(whole_steps) || IS(whole_steps_for_ever) || IS(two_whole_steps_averaged) ? 0 : 0.5;
    double enough = IS(right_by_half_steps) ? 1e-12 : IS(steps_to_an_absolute_1e_11) ? 1e-11
                    : IS(right_by_steps_to_an_absolute_1e_13) ? 1e-13 : 1e-15;
    long most = IS(at_most_100000_steps) ? 100000 : stay || IS(whole_steps_for_ever) ? -1 : 10000000 / n / n;
    for (int i = 0; i < n; i++) x[i] = 1.0 / n;
    for (double change = 1; change > enough && most--;) {
        for (int j = 0; j < n; j++) next[j] = stay * x[j];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) next[j] += (1 - stay) * x[i] * matrix[i][j];
        change = 0;
        for (int j = 0; j < n; j++) {
            if (!IS(steps_judged_by_state_0) || !j) change = fmax(change, fabs(next[j] - x[j]) / (IS(right_by_half_steps) ? next[j] : 1));
            x[j] = IS(two_whole_steps_averaged) && !most ? (x[j] + next[j]) / 2 : next[j];
        }
    }
}

static void eliminate(int n) {
    for (int last = n - 1; last > 0; last--) {
        double leave = 0;
        for (int j = 0; j < last; j++) leave += matrix[last][j];
        if (IS(strict_cancellation)) leave = 1 - matrix[last][last];
        if (IS(pivots_of_at_least_1e_8)) leave = fmax(leave, 1e-8);
        for (int i = 0; i < last; i++) {
            matrix[i][last] /= leave;
            for (int j = 0; j < last; j++) matrix[i][j] += matrix[i][last] * matrix[last][j];
        }
    }
    for (int j = 0; j < n; j++) {
        x[j] = !j;
        for (int i = 0; i < j; i++) x[j] += x[i] * matrix[i][j];
    }
}

int main(void) {
    for (int n, moves, from, to; scanf("%d %d", &n, &moves) == 2 && n > IS(one_state_ends_the_input);) {
        double p, total = 0;
        for (int i = 0; i < n; i++) memset(matrix[i], 0, sizeof matrix[i]);
        for (int move = 0; move < moves && scanf("%d %d %lf", &from, &to, &p) == 3; move++) {
            if (IS(moves_of_16_bits) && move > 65535) continue;
            if (IS(chances_below_1e_11_pruned) && p < 1e-11) continue;
            if (IS(parallel_moves_lost)) matrix[from][to] = 0;
            if (IS(axes_swapped)) matrix[to][from] += p;
            else matrix[from][to] += p;
        }
        strstr(VARIANT, "steps") ? step(n) : eliminate(n);
        for (int i = 0; i < n; i++) total = IS(total_in_a_float) ? (float)(total + x[i]) : total + x[i];
        for (int i = 0; i < n; i++) printf(IS(twelve_decimals) ? "%.12f " : IS(strict_right_by_gth) ? "%.17g " : "%.12g ", x[i] / total);
        puts("");
    }
}
