// What can be learnt from C or C++ text without a compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosstune::inline kernel {

struct Include {
    std::string name;
    bool quoted = false;
    /// No code and no other directive comes before it.
    bool leading = false;
};

/// Of the comment, string or character literal that the text starts with, or else 1.
std::size_t length_of_comment_or_literal(std::string_view text);

/// Every `#include`, whichever `#if` it is under.
std::vector<Include> includes_of(std::string_view source);

/// Whether the identifier appears outside comments and `#include` lines.
bool mentions(std::string_view source, std::string_view identifier);

/// The words, literals and single other characters, without comments. Those of a directive lie
/// between "#" and "\n".
std::vector<std::string> tokens_of(std::string_view source);

/// Whether a `template <...>` declares the identifier.
bool is_template_parameter(std::string_view source, std::string_view identifier);

} // namespace crosstune::inline kernel
