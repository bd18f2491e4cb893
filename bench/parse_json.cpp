// Only parses a JSON file: `parse_json tree|check FILE`. `check` builds no tree.
#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

int main(int count, char** arguments) try {
    if (count != 3) {
        return 2;
    }
    std::ostringstream text;
    text << std::ifstream(arguments[2]).rdbuf();
    if (arguments[1] == std::string("check")) {
        return nlohmann::json::accept(text.view()) ? 0 : 1;
    }
    const auto tree = nlohmann::json::parse(text.view());
    // Freeing the tree is no part of parsing.
    std::_Exit(tree.is_object() ? 0 : 1);
} catch (const std::exception&) {
    return 1;
}
