/* Runs the kernels without Python, so that `make cross` can try them on another CPU. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "api.h"

static int failures;

static void expect(const char *what, double got, double wanted) {
    int right = fabs(got - wanted) <= 1e-12 * wanted;
    printf("  %-34s %-18.15g %s\n", what, got, right ? "ok" : "WRONG");
    failures += !right;
}

static int never(void *context) { return 0; }

/* Seed 1, trials 0 to 999: in a crowd, and then one at a time, which plays them solo. */
static void expect_run(const Simulation *simulation, Game game, int wins, int length) {
    uint64_t endings[3] = {0};
    Run run = {.seed = 1, .trials = 1000, .should_stop = never, .totals.endings = endings};
    simulation->simulate(&game, &run);
    printf(" %s\n", simulation->name);
    expect("wins", endings[1], wins);
    expect("length", run.totals.length, length);
    for (run.trials = 1; run.first_trial < 1000; run.first_trial++)
        simulation->simulate(&game, &run);
    expect("length, solo", run.totals.length - length, length);
}

static void check(const Kernels *kernels) {
    printf("%s\n", kernels->name);
    uint32_t words[4 * PADDING], first[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    kernels->words(0, 0, 0, PADDING, words);
    expect("first block matches", !memcmp(words, first, sizeof first), 1);

    static char text[999 * 9 + 64];
    static double read[999];
    double mean = 1;
    for (int i = 0; i < 999; i++) {
        sprintf(text + 9 * i, "0.%d ", 990001 + 7 * i);
        mean = mean / ((990001 + 7 * i) / 1e6) + 1;
    }
    const char *at = text;
    expect("decimals read", kernels->read_decimals(&at, text + sizeof text, read, 999), 999);
    expect("their mean turns", kernels->expected_turns(read, 999), mean);

    /* The check values of docs/stream.md. */
    static const uint32_t board[3 + PADDING] = {0, 0x7FFFFFFF, 0x3FFFFFFF}, promo[] = {9, 3, 1};
    static const uint32_t fair[] = {1, 1, 0x7FFFFFFF}, biased[] = {0, 1, 1932735282};
    const uint64_t none = UINT64_MAX;
    expect_run(kernels->games, (Game){1, 2, 3, none, 1, board}, 1000, 13176);
    expect_run(kernels->games + 1, (Game){5, 24, 3, none, 0, fair}, 215, 105797);
    expect_run(kernels->games + 1, (Game){5, 9, 3, 7, 0, biased}, 39, 6870);
    expect_run(kernels->games + 2, (Game){1, 3, 3, none, 0, promo}, 276, 4590);
}

int main(void) {
    for (const Kernels **kernels = supported_kernels(); *kernels; kernels++) check(*kernels);
    printf("%d wrong\n", failures);
    return failures > 0;
}
