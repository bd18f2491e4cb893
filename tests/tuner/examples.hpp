// Small kernels and files that the tuner's tests vary.
#pragma once

#include "schema/platform.hpp"
#include "tests/schema/refusal.hpp"
#include "tuner/kernel/kernel.hpp"
#include "tuner/manifest/manifest.hpp"

namespace crosstune::testing {

/// The JSON of each top-level key. An empty one removes the key.
using Members = std::map<std::string, std::string>;

inline std::string manifest_text(Members members = {}) {
    members.insert(
        {{"name", R"("tiny")"},
         {"language", R"("cpp")"},
         {"source", R"("tiny.cpp")"},
         {"entry", R"("tiny")"},
         {"problem", R"({"n": 8})"},
         {"arguments", R"([{"name": "out", "type": "f64", "shape": ["n"], "role": "out"}])"}});
    std::vector<std::string> lines;
    for (const auto& [key, json] : members) {
        if (!json.empty()) {
            lines.push_back('"' + key + "\": " + json);
        }
    }
    return "{\n" + join(lines, ",\n") + "\n}\n";
}

/// The output `out`, and then an argument `x` with the given members.
inline Members::value_type with_argument(const std::string& members) {
    return {"arguments",
            R"([{"name": "out", "type": "f64", "shape": ["n"], "role": "out"}, {"name": "x", )" +
                members + "}]"};
}

inline Kernel kernel_with(Members members = {}) {
    return manifest::parse_kernel(manifest_text(std::move(members)), "k.json");
}

inline Kernel kernel_over(const std::string& parameters, const std::string& constraints = "",
                          const std::string& stated_default = "") {
    return kernel_with(
        {{"parameters", parameters}, {"constraints", constraints}, {"default", stated_default}});
}

inline Kernel portable_with(Members members = {}) {
    members.emplace("language", R"("portable")");
    return kernel_with(std::move(members));
}

inline Platform host_with(int cores) { return {.name = "host", .cores = cores}; }

inline std::string npy_file(const std::string& type, const std::string& shape,
                            const std::string& data, bool fortran_order = false, char version = 1) {
    const std::string header = "{'descr': '" + type +
                               "', 'fortran_order': " + (fortran_order ? "True" : "False") +
                               ", 'shape': " + shape + ", }\n";
    std::string size(version == 1 ? 2 : 4, '\0');
    size[0] = static_cast<char>(header.size());
    return std::string("\x93NUMPY") + version + '\0' + size + header + data;
}

} // namespace crosstune::testing
