// Changes to a text, which leave every other byte as it was.
#pragma once

#include "clients/translator/directive/source.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>

namespace crosstune::translator {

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
        edits_.insert({{range.begin, range.end, 0}, with});
    }

    /// Insertions at one offset keep the order in which they were made.
    void insert(std::size_t offset, const std::string& text) { overwrite({offset, offset}, text); }

    /// Of two wrappings of one range, the later goes around the earlier.
    void wrap(Range range, const std::string& before, const std::string& after) {
        const long length = static_cast<long>(range.end - range.begin);
        const Key opening{range.begin, range.begin, -length};
        edits_.insert(edits_.lower_bound(opening), {opening, before});
        edits_.insert({{range.end, range.end, length - 2 * std::ssize(text_)}, after});
    }

    [[nodiscard]] std::string result() const { return result({0, text_.size()}); }

    /// What a part of the text has become so far.
    [[nodiscard]] std::string result(Range part) const {
        std::string result;
        std::size_t done = part.begin;
        for (const auto& [key, with] : edits_) {
            const auto [begin, end, order] = key;
            if (begin < part.begin || end > part.end) {
                continue;
            }
            if (begin < done) {
                throw std::logic_error("two edits overlap at byte " + std::to_string(done));
            }
            result.append(text_.substr(done, begin - done)).append(with);
            done = end;
        }
        return result.append(text_.substr(done, part.end - done));
    }

private:
    /// The range, and the order among insertions at one offset.
    using Key = std::tuple<std::size_t, std::size_t, long>;

    std::string_view text_;
    std::multimap<Key, std::string> edits_;
};

} // namespace crosstune::translator
