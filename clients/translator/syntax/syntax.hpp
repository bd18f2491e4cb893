// libclang's view of a file, as a tree that can be climbed. Only the C API of libclang 14 is used.
#pragma once

#include "clients/translator/directive/source.hpp"

#include <clang-c/Index.h>

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace crosstune::translator {

/// Something declared. All of its declarations compare equal.
class Entity {
public:
    explicit Entity(CXCursor declaration) : cursor_(clang_getCanonicalCursor(declaration)) {}

    bool operator==(const Entity& other) const {
        return clang_equalCursors(cursor_, other.cursor_) != 0;
    }
    struct Hash {
        std::size_t operator()(const Entity& e) const { return clang_hashCursor(e.cursor_); }
    };

    [[nodiscard]] CXCursor cursor() const { return cursor_; }
    [[nodiscard]] CXCursorKind kind() const { return cursor_.kind; }
    [[nodiscard]] std::string name() const;
    [[nodiscard]] CXType type() const;
    [[nodiscard]] bool is_variable() const;
    [[nodiscard]] bool is_function() const;
    /// A global or a static variable.
    [[nodiscard]] bool is_static() const;
    /// From a system header, or built into the compiler.
    [[nodiscard]] bool is_system() const;

private:
    CXCursor cursor_;
};
using Entities = std::unordered_set<Entity, Entity::Hash>;

/// Its range takes in the whole of any macro call that it starts or ends in, and is empty if the
/// node is in another file.
struct Node : Range {
    CXCursor cursor = clang_getNullCursor();
    const Node* parent = nullptr;
    std::vector<const Node*> children;

    [[nodiscard]] CXCursorKind kind() const { return cursor.kind; }
    [[nodiscard]] bool is(std::initializer_list<CXCursorKind> kinds) const;
    [[nodiscard]] CXType type() const;
    /// What it declares or refers to.
    [[nodiscard]] Entity entity() const;
    /// Where its name is written, or the call of the macro whose body has the name.
    [[nodiscard]] std::size_t name_offset() const;
    /// Where its first token starts and its last ends, even within a macro's argument.
    [[nodiscard]] std::size_t written_begin() const;
    [[nodiscard]] std::size_t written_end() const;
    /// The nearest ancestor of one of these kinds, or null.
    [[nodiscard]] const Node* inside(std::initializer_list<CXCursorKind> kinds) const;
    [[nodiscard]] bool is_within(const Node& ancestor) const;
    /// Itself and all below it, parents first.
    [[nodiscard]] std::vector<const Node*> all() const;
};

/// The macro in whose definition a number is written.
struct MacroOrigin {
    /// Empty if there is none.
    std::string name;
    /// Whether the definition is that number alone.
    bool is_whole_body = false;
};

class Syntax {
public:
    /// `flags` are a compiler's. Throws InputError if the source does not compile.
    Syntax(const Source& source, const std::vector<std::string>& flags);

    /// Every declaration outside system headers.
    [[nodiscard]] const Node& root() const { return *root_; }
    [[nodiscard]] bool is_cpp() const { return is_cpp_; }
    /// False under `-fno-strict-aliasing`.
    [[nodiscard]] bool has_strict_aliasing() const { return has_strict_aliasing_; }
    /// The path, and the text, of each included file that is not a system header.
    [[nodiscard]] std::vector<std::string> included_paths() const;
    [[nodiscard]] std::vector<std::string> headers() const;
    /// What `#if` leaves out under these flags.
    [[nodiscard]] const std::vector<Range>& skipped() const { return skipped_; }
    [[nodiscard]] bool is_skipped(std::size_t offset) const;

    /// A function's or a class's definition, or null if this file does not see one.
    [[nodiscard]] const Node* definition(const Entity& entity) const;
    /// Where a variable or an enumerator is given its value, or null.
    [[nodiscard]] const Node* declaration(const Entity& entity) const;
    /// Whether these flags define it anywhere, in a system header or on the command line too.
    [[nodiscard]] bool is_macro(const std::string& name) const { return macros_.contains(name); }
    [[nodiscard]] MacroOrigin macro_around(const Node& literal) const;
    /// The statement that follows a preprocessor line, or null.
    [[nodiscard]] const Node* statement_after(const HashLine& line) const;
    /// What a name means at an offset, going by the enclosing scopes.
    [[nodiscard]] std::optional<Entity> look_up(std::string_view name, std::size_t offset) const;
    /// Whether a system header declares a function or a macro of this name.
    [[nodiscard]] bool is_system_name(const std::string& name) const;
    /// The line and file that compilers report for an offset, as the operands of `#line`.
    [[nodiscard]] std::string presumed_line(std::size_t offset) const;

private:
    void parse(const std::vector<std::string>& arguments);
    void read_macros();
    [[nodiscard]] std::string first_error() const;
    const Node* grow(CXCursor cursor, const Node* parent) const;
    [[nodiscard]] std::vector<CXFile> included_files() const;
    [[nodiscard]] Range range_of(CXCursor cursor) const;

    const Source& source_;
    bool is_cpp_ = false;
    bool has_strict_aliasing_ = true;
    std::unique_ptr<void, void (*)(CXIndex)> index_;
    std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
    CXFile file_ = nullptr;
    /// Grows when a template's instance is asked for, since the root does not lead to those.
    mutable std::list<Node> nodes_;
    mutable std::unordered_map<Entity, const Node*, Entity::Hash> definitions_;
    std::unordered_set<std::string> macros_;
    /// By the file and the offset where each ends.
    std::map<std::pair<CXFile, unsigned>, CXCursor> macro_ends_;
    const Node* root_ = nullptr;
    std::vector<Range> skipped_;
};

std::string take_string(CXString text);
std::vector<CXCursor> children_of(CXCursor cursor);

/// A C string literal.
std::string in_quotes(std::string_view text);

} // namespace crosstune::translator
