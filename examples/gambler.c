/* Gambler's ruin, a bet at a time: gambler STAKE GOAL TRIALS SEED. docs/tracking.md speeds it up. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    long stake = atol(words[1]), goal = atol(words[2]), trials = atol(words[3]), wins = 0;
    srand48(atol(words[4]));
    for (long trial = 0; trial < trials; trial++) {
        long money = stake;
        while (money > 0 && money < goal) money += drand48() < 0.5 ? 1 : -1;
        wins += money == goal;
    }
    printf("%ld wins of %ld\n", wins, trials);
}
