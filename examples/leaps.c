/* The same, with a bit a bet, and as many bets at once as cannot pass an end. It has a bug. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state;

static uint64_t random_bits(void) { /* SplitMix64 */
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9, z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

int main(int count, char **words) {
    long stake = atol(words[1]), goal = atol(words[2]), trials = atol(words[3]), wins = 0;
    state = atol(words[4]);
    for (long trial = 0; trial < trials; trial++) {
        uint8_t money = stake;
        while (money > 0 && money < goal) {
            long bets = money < goal - money ? money : goal - money;
            bets = bets < 64 ? bets : 64;
            money += 2 * __builtin_popcountll(random_bits() >> (64 - bets)) - bets;
        }
        wins += money == goal;
    }
    printf("%ld wins of %ld\n", wins, trials);
}
