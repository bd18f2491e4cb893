// Changes to a text, which leave every other byte as it was.
#pragma once

#include "clients/transform/source.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace crosstune::transform {

class Edits {
public:
    explicit Edits(const std::string& text) : text_(text) {}

    /// Keeps the number of lines, by continuing the line as often as the range did.
    void replace(Range range, std::string with) {
        const auto lines =
            std::ranges::count(text_.substr(range.begin, range.end - range.begin), '\n');
        for (long i = 0; i < lines; ++i) {
            with += " \\\n";
        }
        overwrite(range, with);
    }

    void overwrite(Range range, const std::string& with) {
        edits_.insert({{range.begin, range.end}, with});
    }

    /// Insertions at one offset keep the order in which they were made.
    void insert(std::size_t offset, const std::string& text) { overwrite({offset, offset}, text); }

    [[nodiscard]] std::string result() const {
        std::string result;
        std::size_t done = 0;
        for (const auto& [range, with] : edits_) {
            if (range.first < done) {
                throw std::logic_error("two edits overlap at byte " + std::to_string(done));
            }
            result.append(text_.substr(done, range.first - done)).append(with);
            done = range.second;
        }
        return result.append(text_.substr(done));
    }

private:
    std::string_view text_;
    std::multimap<std::pair<std::size_t, std::size_t>, std::string> edits_;
};

} // namespace crosstune::transform
