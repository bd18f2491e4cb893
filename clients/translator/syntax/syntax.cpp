#include "clients/translator/syntax/syntax.hpp"

#include "clients/translator/syntax/flags.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

std::size_t file_offset(CXSourceLocation location) {
    unsigned offset = 0;
    clang_getFileLocation(location, nullptr, nullptr, nullptr, &offset);
    return offset;
}

bool is_in_system_header(CXCursor cursor) {
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

bool declares(CXCursor scope, const std::string& name) {
    return std::ranges::any_of(children_of(scope), [&](CXCursor child) {
        return child.kind == CXCursor_LinkageSpec || child.kind == CXCursor_UnexposedDecl ||
                       child.kind == CXCursor_Namespace
                   ? declares(child, name)
                   : is_in_system_header(child) &&
                         take_string(clang_getCursorSpelling(child)) == name;
    });
}

void find_in_scope(const Node& scope, std::string_view name, std::size_t offset,
                   std::optional<Entity>& found) {
    for (const Node* child : scope.children) {
        if (child->begin >= offset) {
            return;
        }
        // These declare their names in the scope around them.
        const bool open = child->is({CXCursor_DeclStmt, CXCursor_LinkageSpec, CXCursor_EnumDecl,
                                     CXCursor_UnexposedDecl, CXCursor_LabelStmt, CXCursor_CaseStmt,
                                     CXCursor_DefaultStmt});
        if (clang_isDeclaration(child->kind()) && child->entity().name() == name &&
            !child->is({CXCursor_StructDecl, CXCursor_UnionDecl, CXCursor_EnumDecl})) {
            found = child->entity();
        }
        if (open || child->holds(offset)) {
            find_in_scope(*child, name, offset, found);
        }
    }
}

} // namespace

std::string Entity::name() const { return take_string(clang_getCursorSpelling(cursor_)); }

CXType Entity::type() const {
    // An earlier declaration may leave out an extent.
    const CXCursor defined = clang_getCursorDefinition(cursor_);
    return clang_getCanonicalType(
        clang_getCursorType(clang_Cursor_isNull(defined) ? cursor_ : defined));
}

bool Entity::is_variable() const {
    return kind() == CXCursor_VarDecl || kind() == CXCursor_ParmDecl;
}

bool Entity::is_function() const {
    return kind() == CXCursor_FunctionDecl || kind() == CXCursor_CXXMethod ||
           kind() == CXCursor_Constructor || kind() == CXCursor_Destructor ||
           kind() == CXCursor_ConversionFunction || kind() == CXCursor_FunctionTemplate;
}

bool Entity::is_static() const { return clang_Cursor_hasVarDeclGlobalStorage(cursor_) == 1; }

bool Entity::is_system() const {
    const std::string spelling = name();
    CXFile file = nullptr;
    clang_getFileLocation(clang_getCursorLocation(cursor_), &file, nullptr, nullptr, nullptr);
    return file == nullptr || is_in_system_header(cursor_) || spelling.starts_with("__builtin_") ||
           spelling.starts_with("__sync_") || spelling.starts_with("__atomic_");
}

bool Node::is(std::initializer_list<CXCursorKind> kinds) const {
    return std::ranges::find(kinds, kind()) != kinds.end();
}

CXType Node::type() const { return clang_getCanonicalType(clang_getCursorType(cursor)); }

Entity Node::entity() const {
    return Entity(clang_isDeclaration(kind()) ? cursor : clang_getCursorReferenced(cursor));
}

std::size_t Node::name_offset() const { return file_offset(clang_getCursorLocation(cursor)); }

std::size_t Node::written_begin() const {
    return file_offset(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

std::size_t Node::written_end() const {
    return file_offset(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

const Node* Node::inside(std::initializer_list<CXCursorKind> kinds) const {
    return parent == nullptr || parent->is(kinds) ? parent : parent->inside(kinds);
}

bool Node::is_within(const Node& ancestor) const {
    return this == &ancestor || (parent != nullptr && parent->is_within(ancestor));
}

std::vector<const Node*> Node::all() const {
    std::vector<const Node*> nodes;
    for (std::vector<const Node*> pending{this}; !pending.empty();) {
        const Node* node = nodes.emplace_back(pending.back());
        pending.pop_back();
        pending.insert(pending.end(), node->children.rbegin(), node->children.rend());
    }
    return nodes;
}

Syntax::Syntax(const Source& source, const std::vector<std::string>& flags)
    : source_(source), is_cpp_(is_cpp_source(source.name, flags)),
      has_strict_aliasing_(std::ranges::count(flags, "-fno-strict-aliasing") == 0),
      index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
    std::vector<std::string> arguments = parser_flags(flags, is_cpp_);
    parse(arguments);
    if (first_error().ends_with("file not found")) {
        add_gcc_headers(arguments);
        parse(arguments);
    }
    if (const std::string error = first_error(); !error.empty()) {
        throw InputError(error + " (the file must compile; give its -I and -D options)");
    }
    file_ = clang_getFile(unit_.get(), source.name.c_str());
    root_ = grow(clang_getTranslationUnitCursor(unit_.get()), nullptr);
    read_macros();
    const std::unique_ptr<CXSourceRangeList, void (*)(CXSourceRangeList*)> list(
        clang_getSkippedRanges(unit_.get(), file_), clang_disposeSourceRangeList);
    for (const CXSourceRange range : std::span(list->ranges, list->count)) {
        skipped_.push_back(
            {file_offset(clang_getRangeStart(range)), file_offset(clang_getRangeEnd(range))});
    }
}

void Syntax::parse(const std::vector<std::string>& arguments) {
    std::vector<const char*> pointers;
    for (const std::string& argument : arguments) {
        pointers.push_back(argument.c_str());
    }
    CXUnsavedFile content{source_.name.c_str(), source_.text.data(), source_.text.size()};
    unit_.reset(clang_parseTranslationUnit(index_.get(), content.Filename, pointers.data(),
                                           static_cast<int>(pointers.size()), &content, 1,
                                           CXTranslationUnit_DetailedPreprocessingRecord));
    if (!unit_) {
        throw InputError(source_.name + ": libclang cannot read it with these compiler options");
    }
}

std::string Syntax::first_error() const {
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit_.get()); ++i) {
        const std::unique_ptr<void, void (*)(CXDiagnostic)> found(
            clang_getDiagnostic(unit_.get(), i), clang_disposeDiagnostic);
        const CXSourceLocation location = clang_getDiagnosticLocation(found.get());
        const std::string message = take_string(clang_getDiagnosticSpelling(found.get()));
        // GCC's omp.h has attributes that Clang rejects, and then does without.
        const bool harmless = clang_Location_isInSystemHeader(location) != 0 &&
                              message.find("attribute") != std::string::npos;
        if (clang_getDiagnosticSeverity(found.get()) >= CXDiagnostic_Error && !harmless) {
            CXString file;
            unsigned line = 0;
            unsigned column = 0;
            clang_getPresumedLocation(location, &file, &line, &column);
            const std::string name = take_string(file);
            return line == 0 ? source_.name + ": " + message
                             : fmt::format("{}:{}:{}: {}", name, line, column, message);
        }
    }
    return "";
}

Range Syntax::range_of(CXCursor cursor) const {
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile file = nullptr;
    unsigned begin = 0;
    unsigned end = 0;
    clang_getExpansionLocation(clang_getRangeStart(extent), &file, nullptr, nullptr, &begin);
    clang_getExpansionLocation(clang_getRangeEnd(extent), nullptr, nullptr, nullptr, &end);
    if (file == nullptr || clang_File_isEqual(file, file_) == 0) {
        return {};
    }
    if (end == file_offset(clang_getRangeEnd(extent))) {
        return {begin, end};
    }
    // It ends in an argument, and `end` is where the macro's name starts.
    const Tokens call = source_.code_from(end);
    const std::size_t close = closing(call, 1);
    return {begin, close < call.size() ? call[close].end : end};
}

const Node* Syntax::grow(CXCursor cursor, const Node* parent) const {
    Node& node = nodes_.emplace_back(Node{range_of(cursor), cursor, parent, {}});
    if (clang_isDeclaration(cursor.kind) && clang_isCursorDefinition(cursor)) {
        definitions_.try_emplace(Entity(cursor), &node);
    }
    const bool is_root = clang_isTranslationUnit(cursor.kind) != 0;
    for (const CXCursor child : children_of(cursor)) {
        if (!clang_isPreprocessing(child.kind) && !(is_root && is_in_system_header(child))) {
            node.children.push_back(grow(child, &node));
        }
    }
    return &node;
}

std::vector<CXFile> Syntax::included_files() const {
    std::vector<CXFile> files;
    clang_getInclusions(
        unit_.get(),
        [](CXFile file, CXSourceLocation*, unsigned depth, CXClientData list) {
            if (depth > 0) {
                static_cast<std::vector<CXFile>*>(list)->push_back(file);
            }
        },
        static_cast<void*>(&files));
    std::erase_if(files, [&](CXFile file) {
        return clang_Location_isInSystemHeader(clang_getLocationForOffset(unit_.get(), file, 0));
    });
    return files;
}

std::vector<std::string> Syntax::included_paths() const {
    std::vector<std::string> paths;
    for (CXFile file : included_files()) {
        paths.push_back(take_string(clang_getFileName(file)));
    }
    return paths;
}

std::vector<std::string> Syntax::headers() const {
    std::vector<std::string> texts;
    for (CXFile file : included_files()) {
        std::size_t size = 0;
        const char* text = clang_getFileContents(unit_.get(), file, &size);
        texts.emplace_back(text, size);
    }
    return texts;
}

bool Syntax::is_skipped(std::size_t offset) const {
    return std::ranges::any_of(skipped_, [&](const Range& range) { return range.holds(offset); });
}

const Node* Syntax::definition(const Entity& entity) const {
    const CXCursor defined = clang_getCursorDefinition(entity.cursor());
    const Node* known = declaration(entity);
    return known != nullptr || clang_Cursor_isNull(defined) ? known : grow(defined, nullptr);
}

const Node* Syntax::declaration(const Entity& entity) const {
    const auto found = definitions_.find(entity);
    return found == definitions_.end() ? nullptr : found->second;
}

const Node* Syntax::statement_after(const HashLine& line) const {
    const Tokens after = source_.code_from(line.end);
    const auto first =
        std::ranges::find_if(after, [&](const Token& token) { return !is_skipped(token.begin); });
    for (const Node* node = root_; first != after.end();) {
        const auto child = std::ranges::find_if(
            node->children, [&](const Node* each) { return each->holds(first->begin); });
        if (child == node->children.end()) {
            break;
        }
        if ((*child)->begin == first->begin) {
            return clang_isStatement(node->kind()) ? *child : nullptr;
        }
        node = *child;
    }
    return nullptr;
}

std::optional<Entity> Syntax::look_up(std::string_view name, std::size_t offset) const {
    std::optional<Entity> found;
    find_in_scope(*root_, name, offset, found);
    return found;
}

bool Syntax::is_system_name(const std::string& name) const {
    return declares(clang_getTranslationUnitCursor(unit_.get()), name);
}

std::string Syntax::presumed_line(std::size_t offset) const {
    CXString file;
    unsigned line = 0;
    clang_getPresumedLocation(clang_getLocationForOffset(unit_.get(), file_, offset), &file, &line,
                              nullptr);
    return fmt::format("{} {}", line, in_quotes(take_string(file)));
}

std::string take_string(CXString text) {
    const char* bytes = clang_getCString(text);
    std::string copy = bytes != nullptr ? bytes : "";
    clang_disposeString(text);
    return copy;
}

std::vector<CXCursor> children_of(CXCursor cursor) {
    std::vector<CXCursor> children;
    clang_visitChildren(
        cursor,
        [](CXCursor child, CXCursor, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(child);
            return CXChildVisit_Continue;
        },
        &children);
    return children;
}

std::string in_quotes(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        literal += c == '\n' ? "\\n" : (c == '"' || c == '\\' ? "\\" : "") + std::string(1, c);
    }
    return literal + '"';
}

} // namespace crosstune::translator
