#include "agent/languages/recipes.hpp"

namespace crosstune::languages {

namespace {

backends::Recipe recipe_for(const Variant& variant, const Program& program) {
    constexpr auto makers = []<std::size_t... Row>(std::index_sequence<Row...>) {
        return std::array{&recipe_in<language_table[Row].language>...};
    }(std::make_index_sequence<static_cast<std::size_t>(Language::command)>());
    return makers.at(static_cast<std::size_t>(variant.package.kernel.language))(variant, program);
}

} // namespace

backends::Recipe variant_recipe(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    const std::vector<Stage> none;
    return recipe_for(variant, {kernel.sources, kernel.device ? kernel.device->stages : none});
}

std::optional<backends::Recipe> device_reference(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    if (!kernel.device || kernel.device->reference.empty()) {
        return std::nullopt;
    }
    const bool apart = !kernel.reference_source.empty() &&
                       !contains(kernel.sources, kernel.reference_source) &&
                       !is_host_source(kernel, kernel.reference_source);
    return recipe_for(variant, {apart ? std::vector{kernel.reference_source} : kernel.sources,
                                kernel.device->reference});
}

} // namespace crosstune::languages
