/* A solver with a bug. docs/validating.md finds it. */
#include <stdio.h>

int main(void) {
    int squares;
    while (scanf("%d", &squares) == 1 && squares > 0) {
        double turns = 1;
        for (int square = 1; square < squares; square++) {
            float p;
            if (scanf("%f", &p) != 1) return 1;
            turns = turns / p + 1;
        }
        printf("%lld\n", (long long)(turns + 0.5));
    }
    return 0;
}
