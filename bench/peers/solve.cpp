// The contest as a C++ programmer after speed would solve it: a mapped file and from_chars.
#include <sys/mman.h>
#include <sys/stat.h>

#include <charconv>
#include <cmath>
#include <cstdio>

int main() {
    struct stat file;
    if (fstat(0, &file)) return 1;
    void *text = mmap(nullptr, file.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
    if (text == MAP_FAILED) return 1;
    const char *at = static_cast<const char *>(text), *end = at + file.st_size;
    auto read = [&](auto value) {
        while (at < end && *at <= ' ') at++;
        at = std::from_chars(at, end, value).ptr;
        return value;
    };
    while (int squares = read(0)) {
        double turns = 1;
        while (--squares) turns = turns / read(0.0) + 1;
        std::printf("%lld\n", std::llround(turns));
    }
}
