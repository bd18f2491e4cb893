// Cuts a nest into tiles and shares them out among OpenMP threads. Nothing here depends on a
// loop's body, so each body is compiled once, whatever the launch settings.
#pragma once

#include <crosstune/host/threads.hpp>
#include <crosstune/launch.hpp>
#include <crosstune/range.hpp>

// Unrolling these short loops would gain nothing, and take a good part of each compile.
#define CROSSTUNE_PLAIN_LOOP _Pragma("GCC unroll 1")

namespace crosstune::detail {

inline constexpr int most_total_bytes = 256;

/// What the threads of a launch run. Each has room for a `total` of its own.
struct shared_work {
    const void* work;
    void (*run_tile)(const void* work, const span* tile, void* total);
    /// If given, each thread calls it before its tiles and after them.
    void (*frame)(const void* work, void* total, bool is_end) = nullptr;
    /// How many rows `run_tile` would like to be given at once.
    int rows = 1;
};

class partition {
public:
    partition(const span* loops, int rank, const launch_settings& settings, int rows)
        : loops_(loops), rank_(rank), threads_(thread_count(settings.threads)) {
        CROSSTUNE_PLAIN_LOOP
        for (int d = 0; d < rank; ++d) {
            const bool shared = d == 0 || d < settings.collapse;
            const index size = loops[d].size();
            const int from_inside = rank - 1 - d;
            const index tile = from_inside < 3 ? settings.tile[from_inside] : 0;
            if (tile > 0) {
                step_[d] = tile;
            } else if (!shared) {
                step_[d] = size > 0 ? size : 1;
            } else {
                step_[d] = from_inside == 0 ? strip_length(size) : from_inside == 1 ? rows : 1;
            }
            count_[d] = size == 0 ? 0 : (size - 1) / step_[d] + 1;
            (shared ? items_ : tiles_per_item_) *= count_[d];
        }
        blocks_ = settings.teams > 0 && settings.teams < items_ ? settings.teams : items_;
    }

    [[nodiscard]] int threads() const { return threads_; }
    [[nodiscard]] index blocks() const { return tiles_per_item_ == 0 ? 0 : blocks_; }

    __attribute__((noinline)) void run_block(index block, const shared_work& shared,
                                             void* total) const {
        const index last = first_item(block + 1) * tiles_per_item_;
        for (index number = first_item(block) * tiles_per_item_; number < last; ++number) {
            span tile[max_rank];
            index rest = number;
            CROSSTUNE_PLAIN_LOOP
            for (int d = rank_ - 1; d >= 0; --d) {
                const index begin = loops_[d].begin + (d == 0 ? rest : rest % count_[d]) * step_[d];
                const index left = loops_[d].end - begin;
                tile[d] = {begin, begin + (left < step_[d] ? left : step_[d])};
                rest = d == 0 ? 0 : rest / count_[d];
            }
            shared.run_tile(shared.work, tile, total);
        }
    }

private:
    /// A shared innermost loop is handed out in strips: long enough to vectorise and to hide the
    /// cost of handing them out, and as many for one thread as for another.
    [[nodiscard]] index strip_length(index size) const {
        constexpr index shortest = 16;
        constexpr index longest = 16384;
        const index strips = ((size - 1) / (threads_ * longest) + 1) * threads_;
        return ((size - 1) / (strips * shortest) + 1) * shortest;
    }

    [[nodiscard]] index first_item(index block) const {
        const index longer = items_ % blocks_;
        return block * (items_ / blocks_) + (block < longer ? block : longer);
    }

    const span* loops_;
    int rank_;
    int threads_;
    index step_[max_rank]{};
    index count_[max_rank]{};
    index items_ = 1;
    index tiles_per_item_ = 1;
    index blocks_ = 0;
};

/// Runs every tile once. It is a template only so that it can be compiled apart.
template <class = void>
__attribute__((noinline)) void
share_out(const span* loops, int rank, const launch_settings& settings, const shared_work& shared) {
    const partition parts(loops, rank, settings, shared.rows);
    const index blocks = parts.blocks();
    const schedule_kind schedule = settings.schedule;
    [[maybe_unused]] const index chunk =
        schedule == schedule_kind::cyclic || blocks == 0 ? 1 : (blocks - 1) / parts.threads() + 1;
#pragma omp parallel num_threads(parts.threads())
    {
        alignas(64) unsigned char total[most_total_bytes];
        if (shared.frame != nullptr) {
            shared.frame(shared.work, total, false);
        }
        // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their directives
        if (schedule == schedule_kind::dynamic) {
#pragma omp for schedule(dynamic) nowait
            for (index block = 0; block < blocks; ++block) {
                parts.run_block(block, shared, total);
            }
        } else if (schedule == schedule_kind::guided) {
#pragma omp for schedule(guided) nowait
            for (index block = 0; block < blocks; ++block) {
                parts.run_block(block, shared, total);
            }
        } else {
#pragma omp for schedule(static, chunk) nowait
            for (index block = 0; block < blocks; ++block) {
                parts.run_block(block, shared, total);
            }
        }
        // NOLINTEND(bugprone-branch-clone)
        if (shared.frame != nullptr) {
            shared.frame(shared.work, total, true);
        }
    }
}

// It takes longer to compile than a short body. The files of a build may define this macro as
// `extern`, if one of them defines it as nothing.
#ifdef CROSSTUNE_SHARE_OUT
CROSSTUNE_SHARE_OUT template void share_out<>(const span*, int, const launch_settings&,
                                              const shared_work&);
#endif

} // namespace crosstune::detail
