#include "tests/gpu/harness/functions.hpp"

#include <ucontext.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <memory>
#include <utility>

dim3 threadIdx, blockIdx, blockDim, gridDim;
int warpSize = 32;
/// What a kernel gets for `extern __shared__ T dynamic_shared[]`.
alignas(16) char dynamic_shared[256 << 10];

namespace simt {
namespace {

constexpr std::size_t stack_bytes = 128 << 10;

struct Fiber {
    ucontext_t context{};
    std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
    int thread = 0;
};

/// Where the threads of a warp, or of the block, wait for each other.
struct Meeting {
    int alive = 0;
    std::vector<Fiber*> waiting;
    /// For shuffles, in turn, so that a fast lane overwrites nothing that a slow one needs.
    std::array<std::array<unsigned long, 64>, 2> offered{};
    int turn = 0;
};

/// A fiber runs thread after thread until one has to wait, so most launches need only one.
struct Block {
    void (*body)(void**) = nullptr;
    void** parameters = nullptr;
    int threads = 0;
    int started = 0;
    Meeting all;
    std::vector<Meeting> warps;
    std::deque<Fiber*> ready;
    Fiber* current = nullptr;
    ucontext_t scheduler{};
    const char* fault = nullptr;
} block;

std::vector<Function>& announced_functions() {
    static std::vector<Function> functions;
    return functions;
}

void become(int thread) {
    const auto number = static_cast<unsigned>(thread);
    threadIdx = {number % blockDim.x, number / blockDim.x % blockDim.y,
                 number / blockDim.x / blockDim.y};
}

void release_if_complete(Meeting& meeting) {
    if (!meeting.waiting.empty() && std::ssize(meeting.waiting) == meeting.alive) {
        block.ready.insert(block.ready.end(), meeting.waiting.rbegin(), meeting.waiting.rend());
        meeting.waiting.clear();
        meeting.turn ^= 1;
    }
}

void wait_at(Meeting& meeting) {
    Fiber* self = block.current;
    meeting.waiting.push_back(self);
    release_if_complete(meeting);
    ::swapcontext(&self->context, &block.scheduler);
    become(self->thread);
}

void run_threads() {
    Fiber* self = block.current;
    while (block.started < block.threads) {
        become(self->thread = block.started++);
        block.body(block.parameters);
        for (Meeting* meeting : {&block.all, &block.warps[self->thread / warpSize]}) {
            --meeting->alive;
            release_if_complete(*meeting);
        }
    }
}

Fiber* start_fiber(std::size_t number) {
    static std::deque<Fiber> fibers;
    Fiber& fiber = number < fibers.size() ? fibers[number] : fibers.emplace_back();
    ::getcontext(&fiber.context);
    fiber.context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_size = stack_bytes};
    fiber.context.uc_link = &block.scheduler;
    ::makecontext(&fiber.context, run_threads, 0);
    return &fiber;
}

int lanes_in(int warp) { return std::min(warpSize, block.threads - warp * warpSize); }

void run_block() {
    block.started = 0;
    block.all = {.alive = block.threads};
    block.warps.clear();
    block.ready.clear();
    for (int warp = 0; warp * warpSize < block.threads; ++warp) {
        block.warps.push_back({.alive = lanes_in(warp)});
    }
    for (std::size_t used = 0; block.all.alive > 0 && block.fault == nullptr;) {
        if (!block.ready.empty()) {
            block.current = block.ready.front();
            block.ready.pop_front();
        } else if (block.started < block.threads) {
            block.current = start_fiber(used++);
        } else {
            block.fault = "threads wait for each other at different places";
            return;
        }
        ::swapcontext(&block.scheduler, &block.current->context);
    }
}

} // namespace

const char* run(dim3 grid, dim3 shape, void (*thread)(void**), void** parameters) {
    gridDim = grid;
    blockDim = shape;
    block.body = thread;
    block.parameters = parameters;
    block.threads = static_cast<int>(shape.x * shape.y * shape.z);
    block.fault = nullptr;
    for (unsigned n = 0; n < grid.x * grid.y * grid.z && block.fault == nullptr; ++n) {
        blockIdx = {n % grid.x, n / grid.x % grid.y, n / grid.x / grid.y};
        run_block();
    }
    return block.fault;
}

void fault(const char* cause) {
    block.fault = cause;
    ::setcontext(&block.scheduler);
    std::abort();
}

void barrier() { wait_at(block.all); }

unsigned long shuffle_down(unsigned long bits, int distance) {
    const int thread = block.current->thread;
    const int source = thread % warpSize + distance;
    Meeting& warp = block.warps[thread / warpSize];
    auto& offered = warp.offered[warp.turn];
    offered[thread % warpSize] = bits;
    wait_at(warp);
    if (source >= warpSize) {
        return bits;
    }
    return source < lanes_in(thread / warpSize) ? offered[source] : 0x7E7E7E7E7E7E7E7EUL;
}

void check_mask(unsigned mask) {
    const int lanes = lanes_in(block.current->thread / warpSize);
    if (warpSize == 32 && mask != (1UL << lanes) - 1) {
        fault("a shuffle's mask does not name the lanes that take part");
    }
}

bool announce(const Function& function) {
    announced_functions().push_back(function);
    return true;
}

std::vector<Function> take_functions() { return std::exchange(announced_functions(), {}); }

} // namespace simt
