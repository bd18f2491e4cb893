// JSON, pulled one value at a time. The JSON library cannot do this job: it refuses the NaN and
// Infinity that Python writes, and holds a string of any length before a limit can be applied.
#pragma once

#include "tuner/exchange/detail/json_tree.hpp"
#include "tuner/exchange/detail/replay_buffer.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune::exchange {

/// Also takes a comma before a closing bracket, as a cache closed in an editor has.
/// Throws CutOff, BadSyntax, or BadFile past a limit, each naming the line.
class JsonStream {
public:
    JsonStream(ByteSource source, std::int64_t first_line);
    /// The text must outlive the stream.
    JsonStream(std::string_view text, std::int64_t first_line);
    JsonStream(const JsonStream&) = delete;
    JsonStream& operator=(const JsonStream&) = delete;

    /// An array or object that is being walked.
    struct Container {
        char closer = 0;
        bool started = false;
    };

    /// Both skip white space first.
    bool at_end();
    char peek();

    Container open();

    /// Moves to the next element, or to the value of the next member, whose name goes in `key`.
    /// At the container's end it moves past the bracket and returns false.
    bool next(Container& container, std::string& key);

    void read(JsonTree& tree);

    /// What is left of the current line. False at the end.
    bool read_line(std::string& line);

    /// From here on, the text also goes to `copy`; null stops that.
    void copy_to(ReplayBuffer* copy);

    [[nodiscard]] std::int64_t line() const { return line_; }
    [[nodiscard]] std::uint64_t offset() const { return given_ - (end_ - at_); }

    [[noreturn]] void refuse_next(std::string_view expected);

private:
    bool refill();
    void need_more();
    char take();
    void check_entry_size() const;
    bool next_item(Container& container);
    void read_key(std::string& text);
    void read_string(std::string& text);
    void read_escape(std::string& text);
    unsigned read_code_unit();
    void read_word(JsonTree::Node& node, std::string& text);
    void read_value(JsonTree& tree, JsonTree::Span key, int depth);

    ByteSource source_;
    std::string buffer_;
    const char* at_ = nullptr;
    const char* end_ = nullptr;
    std::uint64_t given_ = 0;
    std::int64_t line_;
    /// Where the value, key or line that is being read began.
    std::optional<std::uint64_t> entry_offset_;
    ReplayBuffer* copy_ = nullptr;
};

} // namespace crosstune::exchange
