/* Finds the best discounted values by value iteration. The variants are as in solver.c. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#define IS(name) !strcmp(VARIANT, #name)

static struct { int from, action, to; double chance, reward; } moves[100000];
static double x[300];

int main(void) {
    double discount;
    for (int n, actions, count; scanf("%d %d %d %lf", &n, &actions, &count, &discount) == 4 && n;) {
        for (int m = 0; m < count; m++) {
            scanf("%d %d %d %lf %lf", &moves[m].from, &moves[m].action, &moves[m].to, &moves[m].chance, &moves[m].reward);
            if (IS(first_reward_discounted)) moves[m].reward *= discount;
            if (IS(rewards_in_floats)) moves[m].reward = (float)moves[m].reward;
            if (IS(states_of_8_bits)) moves[m].to &= 255;
        }
        if (IS(moves_of_16_bits)) count &= 65535;
        if (IS(discount_of_at_most_0_9999)) discount = fmin(discount, 0.9999);
        memset(x, 0, sizeof x);
        for (long sweeps = 1;; sweeps++) {
            double change = 0, largest = 0;
            for (int m = 0, state = 0; state < n; state++) {
                double best = IS(maximum_starts_from_0) ? 0 : IS(maximum_starts_from_minus_1e18) ? -1e18 : -INFINITY;
                for (int action = 0; action < actions; action++) {
                    double worth = 0;
                    for (; m < count && moves[m].from == state && moves[m].action == action; m++)
                        worth += moves[m].chance * (moves[m].reward + discount * x[moves[m].to]);
                    if (IS(actions_of_8_bits) && action > 255) continue;
                    if (IS(tail_of_8_actions_dropped) && actions > 8 && action >= (actions & ~7)) continue;
                    if (worth > best + (IS(gains_below_1e_9_ignored) ? 1e-9 * fabs(worth) : 0)) best = worth;
                }
                change = fmax(change, IS(change_with_its_sign) ? best - x[state] : fabs(best - x[state]));
                largest = fmax(largest, fabs(x[state] = best));
            }
            if (change <= (IS(absolute_tolerance) ? 1e-13 : (IS(sweeps_to_1e_10) ? 1e-10 : 1e-12) * largest)) break;
            if ((IS(at_most_a_million_sweeps) || IS(gains_below_1e_9_ignored)) && sweeps == 1000000) break;
        }
        for (int state = 0; state < n; state++) printf(IS(twelve_decimals) ? "%.12f " : "%.17g ", x[state]);
        puts("");
    }
}
