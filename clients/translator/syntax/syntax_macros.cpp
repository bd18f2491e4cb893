// The macros as libclang saw them, which takes in those of system headers and the command line.
#include "clients/translator/syntax/syntax.hpp"

namespace crosstune::translator {
namespace {

/// The file is null for the command line.
std::pair<CXFile, unsigned> position_of(CXSourceLocation location) {
    std::pair<CXFile, unsigned> position;
    clang_getFileLocation(location, &position.first, nullptr, nullptr, &position.second);
    return position;
}

/// Where they are spelt, which for a macro's is its definition. Parentheses are left out.
std::vector<CXSourceLocation> tokens_in(CXTranslationUnit unit, CXSourceRange range) {
    CXToken* tokens = nullptr;
    unsigned count = 0;
    clang_tokenize(unit, range, &tokens, &count);
    std::vector<CXSourceLocation> found;
    for (const CXToken token : std::span(tokens, count)) {
        const std::string text = take_string(clang_getTokenSpelling(unit, token));
        if (text != "(" && text != ")" && clang_getTokenKind(token) != CXToken_Comment) {
            found.push_back(clang_getTokenLocation(unit, token));
        }
    }
    clang_disposeTokens(unit, tokens, count);
    return found;
}

} // namespace

void Syntax::read_macros() {
    for (const CXCursor child : children_of(root_->cursor)) {
        if (child.kind == CXCursor_MacroDefinition) {
            macros_.insert(take_string(clang_getCursorSpelling(child)));
            macro_ends_.emplace(position_of(clang_getRangeEnd(clang_getCursorExtent(child))),
                                child);
        }
    }
}

MacroOrigin Syntax::macro_around(const Node& literal) const {
    const CXSourceLocation location = clang_getCursorLocation(literal.cursor);
    const auto spelt = tokens_in(unit_.get(), clang_getRange(location, location));
    const auto [file, offset] = position_of(spelt.empty() ? location : spelt[0]);
    const auto next = macro_ends_.upper_bound({file, offset});
    if (next == macro_ends_.end() || next->first.first != file ||
        position_of(clang_getCursorLocation(next->second)).second > offset) {
        return {};
    }
    const CXCursor macro = next->second;
    return {take_string(clang_getCursorSpelling(macro)),
            !clang_Cursor_isMacroFunctionLike(macro) &&
                tokens_in(unit_.get(), clang_getCursorExtent(macro)).size() == 2};
}

} // namespace crosstune::translator
