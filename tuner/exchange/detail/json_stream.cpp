#include "tuner/exchange/detail/json_stream.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/limits.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

namespace crosstune::exchange {
namespace {

constexpr std::size_t chunk_bytes = 64 * 1024;

bool is_in_word(char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' || (c >= 'a' && c <= 'z') ||
           (c >= 'A' && c <= 'Z');
}

bool is_plain_in_string(char c) {
    return c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ';
}

JsonTree::Span span_from(std::size_t offset, const std::string& text) {
    return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(text.size() - offset)};
}

} // namespace

JsonStream::JsonStream(ByteSource source, std::int64_t first_line)
    : source_(std::move(source)), buffer_(chunk_bytes, '\0'), line_(first_line) {}

JsonStream::JsonStream(std::string_view text, std::int64_t first_line)
    : at_(text.data()), end_(text.data() + text.size()), given_(text.size()), line_(first_line) {}

bool JsonStream::refill() {
    check_entry_size();
    const std::size_t count = source_ ? source_(buffer_.data(), buffer_.size()) : 0;
    at_ = buffer_.data();
    end_ = at_ + count;
    given_ += count;
    if (copy_ != nullptr) {
        copy_->append({at_, end_});
    }
    return count > 0;
}

void JsonStream::need_more() {
    if (at_ == end_ && !refill()) {
        throw CutOff(fmt::format("line {}: the file is cut off", line_));
    }
}

char JsonStream::take() {
    need_more();
    return *at_++;
}

void JsonStream::check_entry_size() const {
    if (entry_offset_ && offset() - *entry_offset_ > max_entry_bytes) {
        throw BadFile(fmt::format("line {}: one entry is larger than the limit of {} MiB", line_,
                                  max_entry_bytes >> 20));
    }
}

void JsonStream::copy_to(ReplayBuffer* copy) {
    copy_ = copy;
    if (copy_ != nullptr) {
        copy_->append({at_, end_});
    }
}

bool JsonStream::at_end() {
    do {
        const char* at = at_;
        while (at != end_ && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')) {
            line_ += *at++ == '\n' ? 1 : 0;
        }
        at_ = at;
    } while (at_ == end_ && refill());
    return at_ == end_;
}

char JsonStream::peek() {
    if ((at_ == end_ || *at_ <= ' ') && at_end()) {
        need_more();
    }
    return *at_;
}

void JsonStream::refuse_next(std::string_view expected) {
    const auto byte = static_cast<unsigned char>(*at_);
    const std::string found = byte >= ' ' && byte <= '~' ? fmt::format("'{}'", *at_)
                                                         : fmt::format("the byte {:#04x}", byte);
    throw BadSyntax(fmt::format("line {}: expected {}, found {}", line_, expected, found));
}

JsonStream::Container JsonStream::open() {
    const char opener = peek();
    if (opener != '{' && opener != '[') {
        refuse_next("'{' or '['");
    }
    ++at_;
    return {.closer = opener == '{' ? '}' : ']'};
}

bool JsonStream::next_item(Container& container) {
    if (std::exchange(container.started, true) && peek() != container.closer) {
        if (*at_ != ',') {
            refuse_next(fmt::format("',' or '{}'", container.closer));
        }
        ++at_;
    }
    if (peek() != container.closer) {
        return true;
    }
    ++at_;
    return false;
}

bool JsonStream::next(Container& container, std::string& key) {
    key.clear();
    if (!next_item(container)) {
        return false;
    }
    if (container.closer == '}') {
        entry_offset_ = offset();
        read_key(key);
        entry_offset_.reset();
        peek();
    }
    return true;
}

void JsonStream::read_key(std::string& text) {
    if (peek() != '"') {
        refuse_next("a name in double quotes");
    }
    read_string(text);
    if (peek() != ':') {
        refuse_next("':'");
    }
    ++at_;
}

void JsonStream::read_string(std::string& text) {
    for (++at_;;) {
        need_more();
        const char* stop = std::find_if(at_, end_, [](char c) { return !is_plain_in_string(c); });
        text.append(at_, stop - at_);
        at_ = stop;
        if (at_ == end_) {
            continue;
        }
        if (*at_ != '"' && *at_ != '\\') {
            refuse_next("a closing quote");
        }
        if (*at_++ == '"') {
            return;
        }
        read_escape(text);
    }
}

unsigned JsonStream::read_code_unit() {
    const std::array digits{take(), take(), take(), take()};
    unsigned unit = 0;
    const char* last = digits.data() + digits.size();
    if (std::from_chars(digits.data(), last, unit, 16).ptr != last) {
        throw BadSyntax(fmt::format("line {}: \\u needs four hexadecimal digits", line_));
    }
    return unit;
}

void JsonStream::read_escape(std::string& text) {
    constexpr std::string_view letters = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    need_more();
    if (const std::size_t found = letters.find(*at_); found != std::string_view::npos) {
        text += meanings[found];
        ++at_;
        return;
    }
    if (*at_ != 'u') {
        refuse_next("an escape after '\\'");
    }
    ++at_;
    unsigned code = read_code_unit();
    if (code >= 0xD800 && code < 0xE000) {
        const bool paired = code < 0xDC00 && take() == '\\' && take() == 'u';
        const unsigned low = paired ? read_code_unit() : 0;
        if (low < 0xDC00 || low >= 0xE000) {
            throw BadSyntax(fmt::format("line {}: \\u{:x} is half a character", line_, code));
        }
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
}

void JsonStream::read_word(JsonTree::Node& node, std::string& text) {
    const std::size_t begin = text.size();
    do {
        need_more();
        const char* stop = std::find_if(at_, end_, [](char c) { return !is_in_word(c); });
        text.append(at_, stop - at_);
        at_ = stop;
    } while (at_ == end_);

    const std::string_view word = std::string_view(text).substr(begin);
    if (word.empty()) {
        refuse_next("a value");
    }
    const auto result = std::from_chars(word.data(), word.data() + word.size(), node.number);
    if (result.ptr == word.data() + word.size()) {
        node.kind = JsonKind::number;
        if (result.ec != std::errc{}) {
            node.number = std::numeric_limits<double>::quiet_NaN();
        }
    } else if (word == "true" || word == "false") {
        node.kind = JsonKind::boolean;
    } else if (word == "null") {
        node.kind = JsonKind::null;
    } else {
        throw BadSyntax(fmt::format("line {}: {:.40} is not a JSON value", line_, word));
    }
}

void JsonStream::read_value(JsonTree& tree, JsonTree::Span key, int depth) {
    const char first = peek();
    const std::size_t index = tree.nodes.size();
    JsonTree::Node& node = tree.nodes.emplace_back();
    node.key = key;
    if (first != '{' && first != '[') {
        const std::size_t begin = tree.text.size();
        if (first == '"') {
            node.kind = JsonKind::string;
            read_string(tree.text);
        } else {
            read_word(node, tree.text);
        }
        node.text = span_from(begin, tree.text);
        return;
    }
    if (depth == max_nesting) {
        throw BadFile(
            fmt::format("line {}: nested deeper than the limit of {}", line_, max_nesting));
    }
    node.kind = first == '{' ? JsonKind::object : JsonKind::array;
    for (Container container = open(); next_item(container);) {
        const std::size_t begin = tree.text.size();
        if (first == '{') {
            read_key(tree.text);
        }
        read_value(tree, span_from(begin, tree.text), depth + 1);
    }
    tree.nodes[index].extent = static_cast<std::uint32_t>(tree.nodes.size() - index);
}

void JsonStream::read(JsonTree& tree) {
    tree.nodes.clear();
    tree.text.clear();
    entry_offset_ = offset();
    read_value(tree, {}, 0);
    check_entry_size();
    entry_offset_.reset();
}

bool JsonStream::read_line(std::string& line) {
    line.clear();
    entry_offset_ = offset();
    bool whole = false;
    while (!whole && (at_ != end_ || refill())) {
        const char* stop = std::find(at_, end_, '\n');
        line.append(at_, stop - at_);
        whole = stop != end_;
        at_ = whole ? stop + 1 : stop;
    }
    check_entry_size();
    entry_offset_.reset();
    line_ += whole ? 1 : 0;
    return whole || !line.empty();
}

} // namespace crosstune::exchange
