// Changing what is hashed here orphans every stored result.
#include "schema/hash.hpp"
#include "tuner/kernel/package.hpp"
#include "tuner/kernel/portable_settings.hpp"

#include <algorithm>
#include <bit>

namespace crosstune {
namespace {

void add_list(FieldHash& hash, const std::vector<std::string>& items) {
    hash.add(std::to_string(items.size()));
    for (const std::string& item : items) {
        hash.add(item);
    }
}

std::string without_spaces(const Expression& expression) {
    std::string text = expression.text();
    std::erase(text, ' ');
    return text;
}

void add_argument(FieldHash& hash, const Argument& argument) {
    std::vector<std::string> extents;
    std::ranges::transform(argument.shape, std::back_inserter(extents), without_spaces);
    hash.add(to_text(argument.type)).add(argument.value ? without_spaces(*argument.value) : "");
    add_list(hash, extents);
    hash.add(to_text(argument.role))
        .add(argument.layout)
        .add(argument.fill.file)
        .add(argument.expected.value_or(Fill{}).file);
    // Bit patterns, because a number's text may differ between releases of a library.
    for (const double number :
         {argument.fill.low, argument.fill.high, argument.rtol, argument.atol}) {
        hash.add(std::to_string(std::bit_cast<std::uint64_t>(number)));
    }
}

} // namespace

std::string version_of(const Package& package) {
    const Kernel& kernel = package.kernel;
    FieldHash hash;
    hash.add(to_text(kernel.language)).add(kernel.entry).add(kernel.init);
    hash.add(kernel.language == Language::portable ? std::to_string(portable_revision) : "");
    for (const auto* list : {&kernel.sources, &kernel.include_paths, &kernel.library_paths,
                             &kernel.libraries, &kernel.flags}) {
        add_list(hash, *list);
    }
    add_list(hash, keys_of(kernel.problem));
    hash.add(kernel.problem_macros ? "macros" : "").add(to_text(kernel.cache));

    std::vector<std::string> own_parameters = names_of(kernel.parameters);
    std::erase_if(own_parameters,
                  [&](const auto& name) { return is_portable_setting(kernel, name); });
    std::ranges::sort(own_parameters);
    add_list(hash, own_parameters);

    hash.add(std::to_string(kernel.arguments.size()));
    for (const Argument& argument : kernel.arguments) {
        add_argument(hash, argument);
    }
    hash.add(to_text(kernel.answer)).add(kernel.reference).add(kernel.reference_source);
    hash.add(kernel.answer == Answer::default_settings ? to_text(kernel.stated_default) : "");

    // Paths are taken from the manifest's folder, so that moving or renaming it changes nothing.
    const auto folder = (std::filesystem::path("/") / package.bundle.manifest).parent_path();
    std::map<std::string, const std::string*> files;
    for (const auto& [path, content] : package.bundle.files) {
        if (path != package.bundle.manifest) {
            files[(std::filesystem::path("/") / path).lexically_relative(folder)] = &content;
        }
    }
    for (const auto& [path, content] : files) {
        hash.add(path).add(*content);
    }
    return hash.hex(16);
}

} // namespace crosstune
