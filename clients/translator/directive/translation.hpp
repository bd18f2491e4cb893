// What `crosstune` asks of the translator, and what it gets back.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace crosstune::translator {

struct Request {
    /// The path, as messages and `#line` give it.
    std::string file;
    /// Compiler options, such as -I and -D.
    std::vector<std::string> flags;
    /// Macros to define unless the compiler is given them. Those of `auto` become fixed rules.
    std::map<std::string, std::string> settings;
    bool check_bounds = false;
};

struct Translation {
    std::string text;
    /// The parameters that `auto` leaves open, each with its number of dimensions.
    std::map<std::string, std::size_t> parameters;
    /// Those of `collapse(auto)` and `tile(auto)`, each with its values, the default first.
    std::map<std::string, std::vector<long>> choices;
    std::vector<std::string> warnings;
    /// The paths of the files that the source includes, other than system headers.
    std::vector<std::string> included;
};

} // namespace crosstune::translator
