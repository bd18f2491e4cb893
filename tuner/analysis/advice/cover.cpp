#include "tuner/analysis/advice/advice.hpp"

#include <algorithm>
#include <set>

namespace crosstune::analysis {
namespace {

/// The problem is NP-hard, so the search is bounded. It counts looks at a set's element.
constexpr std::int64_t max_work = 300'000'000;

/// Branch and bound on the element that the fewest sets have. The first descent is the greedy
/// cover.
class CoverSearch {
public:
    explicit CoverSearch(const std::vector<std::vector<bool>>& sets)
        : sets_(sets), holders_(sets.empty() ? 0 : sets.front().size()) {
        std::set<std::vector<bool>> seen;
        for (std::size_t i = 0; i < sets.size(); ++i) {
            if (!seen.insert(sets[i]).second) {
                continue;
            }
            for (std::size_t element = 0; element < holders_.size(); ++element) {
                if (sets[i][element]) {
                    holders_[element].push_back(i);
                }
            }
            largest_ = std::max<std::size_t>(largest_, std::ranges::count(sets[i], true));
        }
    }

    Cover run() {
        std::vector<std::size_t> open;
        for (std::size_t element = 0; element < holders_.size(); ++element) {
            if (!holders_[element].empty()) {
                open.push_back(element);
            }
        }
        std::ranges::sort(open, {}, [this](std::size_t element) {
            return std::pair(holders_[element].size(), element);
        });
        descend(open);
        return {best_, !cut_short_};
    }

private:
    void descend(const std::vector<std::size_t>& open) {
        if (open.empty()) {
            best_ = path_;
            return;
        }
        std::vector<std::pair<std::vector<std::size_t>, std::size_t>> options;
        for (const std::size_t set : holders_[open.front()]) {
            options.emplace_back(open, set);
            std::erase_if(options.back().first,
                          [&](std::size_t element) { return sets_[set][element]; });
            work_ += std::ssize(open) + 20;
        }
        std::ranges::sort(options, {}, [](const auto& option) {
            return std::pair(option.first.size(), option.second);
        });
        for (const auto& [left, set] : options) {
            const std::size_t at_least = path_.size() + 1 + (left.size() + largest_ - 1) / largest_;
            if (!best_.empty() && at_least >= best_.size()) {
                return;
            }
            if (!best_.empty() && work_ > max_work) {
                cut_short_ = true;
                return;
            }
            path_.push_back(set);
            descend(left);
            path_.pop_back();
        }
    }

    const std::vector<std::vector<bool>>& sets_;
    std::vector<std::vector<std::size_t>> holders_;
    std::size_t largest_ = 1;
    std::vector<std::size_t> path_;
    std::vector<std::size_t> best_;
    std::int64_t work_ = 0;
    bool cut_short_ = false;
};

} // namespace

Cover smallest_cover(const std::vector<std::vector<bool>>& sets) { return CoverSearch(sets).run(); }

} // namespace crosstune::analysis
