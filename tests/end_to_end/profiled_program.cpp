// An application for test_profile_launches.py. Its arguments are a case and a number of threads.
#include <crosstune/portable.hpp>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace ct = crosstune;

namespace {

constexpr ct::index count = 4096;

template <class T>
T* fresh(ct::index bytes) {
    void* pages =
        ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ::madvise(pages, bytes, MADV_NOHUGEPAGE);
    return static_cast<T*>(pages);
}

/// Checking the address would touch pages of the sanitizer's own.
__attribute__((no_sanitize("address", "thread"))) void mark(char* byte) { *byte = 1; }

void touch(const auto& queue) {
    const ct::index page = ::getpagesize();
    char* pages = fresh<char>(count * page);
    queue.for_each(ct::range(count), [=](ct::index i) { mark(pages + i * page); });
}

void nap(const auto& queue) {
    queue.for_each(ct::range(32), [](ct::index) { ::usleep(1000); });
}

/// `calls` is written behind the profiler's back, and so tells how often a body ran.
void in_place(const auto& queue, int* calls) {
    auto* data = fresh<double>(count * 8);
    const ct::view<double, 2> x(ct::array_handle{data, {64, 60}, {64, 1}});
    const auto all = ct::range(64, 60);
    const auto step = [=](int launch, ct::index i, ct::index j) {
        if (i == 0 && j == 0) {
            ++calls[launch];
        }
        return x(i, j) * 1.7 + 1.0 / static_cast<double>(i + j + 3);
    };
    queue.assign(x, all, [=](ct::index i, ct::index j) { return step(0, i, j); });
    queue.for_each(all,
                   ct::with_writes([=](ct::index i, ct::index j) { x(i, j) = step(1, i, j); }, x));
    queue.for_each(all, [=](ct::index i, ct::index j) { x(i, j) = step(2, i, j); });
    const auto add = [=](int launch) {
        return [=](ct::index i, ct::index j) {
            x(i, j) = step(launch, i, j);
            return i;
        };
    };
    ct::index declared = 0;
    ct::index undeclared = 0;
    // A declaration holds within another wrapper too.
    const auto wrapped = ct::with_writes(add(3), ct::region{data, count * 8});
    queue.sum(declared, all, ct::with_prefetch(wrapped, x, 1, 0));
    queue.sum(undeclared, all, add(4));
    std::printf("%ld %ld\n", declared, undeclared);
    for (ct::index i = 0; i < count; ++i) {
        std::printf("%a\n", data[i]);
    }
}

long total_calls = 0;

/// Each body changes something that it does not declare.
void undeclared(const auto& queue) {
    const ct::view<double, 1> x(ct::array_handle{fresh<double>(count * 8), {count}, {1}});
    const ct::view<double, 1> y(ct::array_handle{fresh<double>(count * 8), {count}, {1}});
    auto* raw = fresh<double>(count * 8);
    const auto all = ct::range(count);
    double sum = 0;
    for (int call = 0; call < 6; ++call) {
        queue.assign(x, all, [=](ct::index i) { return y(i) += 1; });
        queue.for_each(all, ct::with_writes([=](ct::index i) { x(i) += raw[i]++; }, x));
        queue.sum(sum, all, ct::with_writes([=](ct::index i) { return x(i) + y(i)++; }));
        queue.assign(x, all, [=](ct::index i) {
            __atomic_fetch_add(&total_calls, 1, __ATOMIC_RELAXED);
            return x(i);
        });
    }
    std::printf("%g %g %g %g %ld\n", sum, x(1), y(1), raw[1], total_calls);
}

void nested(const auto& queue) {
    queue.for_each(ct::range(1), [](ct::index) {
        const ct::host_queue<> inner({.threads = 1});
        touch(inner);
        std::thread([&] { touch(inner); }).join();
    });
}

void late() {
    static const auto once_more = [] { touch(ct::host_queue<>({.threads = 1})); };
    std::atexit(once_more);
    once_more();
    if (::fork() == 0) {
        std::exit(0);
    }
    ::wait(nullptr);
}

} // namespace

int main(int /*count*/, char** arguments) {
    const ct::host_queue<> queue({.threads = std::stoi(arguments[2])});
    const auto is = [&](const char* name) { return std::strcmp(arguments[1], name) == 0; };
    if (is("touch")) {
        touch(queue);
        touch(queue);
    } else if (is("nap")) {
        nap(queue);
    } else if (is("nested")) {
        nested(queue);
    } else if (is("undeclared")) {
        undeclared(queue);
    } else if (is("late")) {
        late();
    } else if (is("unnamed")) {
        [&] { queue.for_each(ct::range(1), [](ct::index) {}); }();
    } else {
        int* calls = fresh<int>(64);
        in_place(queue, calls);
        std::fprintf(stderr, "calls %d %d %d %d %d\n", calls[0], calls[1], calls[2], calls[3],
                     calls[4]);
    }
}
