// Prints what the library's launch and the header's variant come to. After a line on standard
// input it does so again, once they have changed.
#include "scale.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <thread>

long library_teams(long n);

thread_local long allocations = 0;

void* operator new(std::size_t bytes) {
    ++allocations;
    return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace tuned = crosstune_tuned::scale;

crosstune::answer choose() { return crosstune::choose(tuned::kernel, {{"n", 1009}}); }

void print_variant() {
    const crosstune::answer answer = choose();
    crosstune::with_variant<tuned::variant_count>(answer, [&](auto row) {
        constexpr long compiled = tuned::variants[row].P;
        std::printf("P=%ld teams=%ld library=%ld\n", compiled, answer.launch().teams,
                    library_teams(1009));
    });
    std::fflush(stdout);
}

int main() {
    std::printf("before=%ld\n", library_teams(1009));
    print_variant();
    if (std::getchar() == EOF) {
        const long before = allocations;
        for (int i = 0; i < 100; ++i) {
            library_teams(1009 + choose().integer("absent", 0));
        }
        std::printf("allocations=%ld of %s\n", allocations - before, before > 0 ? "some" : "none");
        return 0;
    }
    for (const long teams = choose().launch().teams; choose().launch().teams == teams;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    print_variant();
}
