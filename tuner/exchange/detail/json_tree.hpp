// One small JSON value, laid flat so that reading the next one into it allocates nothing.
#pragma once

#include "schema/value.hpp"

#include <optional>
#include <vector>

namespace crosstune::exchange {

enum class JsonKind : std::uint8_t { absent, null, boolean, number, string, array, object };

/// Nodes are in the order of the text, each followed by its descendants.
struct JsonTree {
    struct Span {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };
    struct Node {
        JsonKind kind = JsonKind::absent;
        /// This node and its descendants.
        std::uint32_t extent = 1;
        Span key;
        Span text;
        double number = 0;
    };

    std::vector<Node> nodes;
    std::string text;
};

/// A view into a tree. Whatever is asked of an absent value, or one of another kind, is empty.
class JsonValue {
public:
    class Iterator {
    public:
        Iterator(const JsonTree::Node* node, const char* text) : node_(node), text_(text) {}
        JsonValue operator*() const { return {node_, text_}; }
        void operator++() { node_ += node_->extent; }
        bool operator==(const Iterator&) const = default;

    private:
        const JsonTree::Node* node_;
        const char* text_;
    };

    JsonValue() = default;
    explicit JsonValue(const JsonTree& tree) : JsonValue(tree.nodes.data(), tree.text.data()) {}

    [[nodiscard]] bool is(JsonKind kind) const { return node_->kind == kind; }
    [[nodiscard]] bool exists() const { return !is(JsonKind::absent); }

    /// Its name in the object that holds it.
    [[nodiscard]] std::string_view key() const { return view(node_->key); }

    /// A scalar as written, a string's quotes and escapes aside.
    [[nodiscard]] std::string_view text() const { return view(node_->text); }
    [[nodiscard]] std::string_view string() const {
        return is(JsonKind::string) ? text() : std::string_view();
    }

    /// Both also take a number in quotes.
    [[nodiscard]] std::optional<double> number() const;
    [[nodiscard]] std::optional<std::int64_t> whole_number() const;

    /// What a Value cannot hold (null, lists, objects, NaN, vast integers) becomes its JSON text.
    [[nodiscard]] Value setting() const;

    JsonValue operator[](std::string_view key) const;

    /// Over the elements or members.
    [[nodiscard]] Iterator begin() const { return {node_ + 1, text_}; }
    [[nodiscard]] Iterator end() const { return {node_ + node_->extent, text_}; }

private:
    JsonValue(const JsonTree::Node* node, const char* text) : node_(node), text_(text) {}

    [[nodiscard]] std::string_view view(JsonTree::Span span) const {
        return {text_ + span.offset, span.size};
    }

    static constexpr JsonTree::Node absent_node{};
    const JsonTree::Node* node_ = &absent_node;
    const char* text_ = "";
};

/// Each member of the object becomes a setting.
void read_settings(JsonValue object, Settings& settings);

/// One to three sizes, named x, y and z. Empty for anything else, such as an expression.
Problem read_problem_size(JsonValue sizes);

} // namespace crosstune::exchange
