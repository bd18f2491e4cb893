#include "agent/backends/description.hpp"
#include "agent/languages/recipes.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"

#include <doctest/doctest.h>

using namespace crosstune;
using namespace std::string_literals;

namespace {

backends::Recipe recipe_on(Backend backend, testing::Members members, const Settings& settings = {},
                           const std::string& source = "void tiny(double* out) {}") {
    const package::Package package = package::package_on(
        package::open_package(
            {.files = {{"kernel.json", testing::manifest_text(std::move(members))},
                       {"tiny.cpp", source}}}),
        backend);
    return languages::variant_recipe({package, backend, package.kernel.problem, settings});
}

std::string text_of(const backends::Recipe& recipe) {
    std::string text = join(recipe.flags, " ") + "\n";
    for (const backends::Unit& unit : recipe.units) {
        text += unit.preamble + unit.body;
    }
    return text;
}

std::string portable_text(Backend backend, const Settings& settings) {
    return text_of(recipe_on(backend, {{"language", R"("portable")"}}, settings));
}

} // namespace

TEST_CASE("a portable setting changes the code unless its row says that it is applied at launch") {
    for (const Backend backend : all_backends()) {
        if (!runs_on(Language::portable, backend)) {
            continue;
        }
        const auto parameters = standard_parameters(backend, 3, false);
        REQUIRE(parameters.size() >= 6);
        for (const Parameter& parameter : parameters) {
            INFO(to_text(backend), ": ", parameter.name);
            // On a GPU, `threads` is compiled in only as part of a launch bound.
            Settings first{{"min_blocks", 2L}};
            Settings last = first;
            first[parameter.name] = parameter.values.front();
            last[parameter.name] = parameter.values.back();
            CHECK((portable_text(backend, first) == portable_text(backend, last)) ==
                  is_applied_at_launch(parameter.name, backend));
        }
    }
}

TEST_CASE("each queue gets its settings in the order and the spelling that it takes") {
    using doctest::Contains;
    CHECK(portable_text(Backend::openmp, {{"streaming", true}, {"interleave", 4L}}).c_str() ==
          Contains("host_queue<true, 4>"));
    const std::string target = portable_text(
        Backend::openmp_target, {{"collapse", 2L}, {"form", "split"s}, {"schedule", "cyclic"s}});
    for (const char* part :
         {"target_queue<2>", "CROSSTUNE_TARGET_FORM CROSSTUNE_FORM_SPLIT",
          "CROSSTUNE_TARGET_SCHEDULE static, CROSSTUNE_ONE", "crosstune_on_device"}) {
        CHECK(target.c_str() == Contains(part));
    }
    const Settings on_gpu{{"items_per_thread", 8L}, {"threads", 128L}, {"min_blocks", 4L}};
    CHECK(portable_text(Backend::cuda, on_gpu).c_str() == Contains("grid_mapping<1, 8, false>"));
    CHECK(portable_text(Backend::cuda, on_gpu).c_str() ==
          Contains("LEAST_RESIDENT 4\n#define CROSSTUNE_MOST_THREADS 128\n"));
    CHECK(portable_text(Backend::hip, on_gpu).c_str() ==
          Contains("LEAST_RESIDENT 2\n#define CROSSTUNE_MOST_THREADS 128\n"));
}

TEST_CASE("a device kernel's flags are fitted to the back end's compiler") {
    const auto flags_on = [](Backend backend, const char* language) {
        return recipe_on(backend, {{"language", language},
                                   {"grid", "[1]"},
                                   {"block", "[8]"},
                                   {"flags", R"(["-O3", "--use_fast_math"])"}})
            .flags;
    };
    using Flags = std::vector<std::string>;
    CHECK(flags_on(Backend::cuda, R"("cuda")") == Flags{"-I.", "--use_fast_math", "-std=c++17"});
    CHECK(flags_on(Backend::hip, R"("cuda")") == Flags{"-I.", "-O3", "-ffast-math", "-std=c++17"});
    CHECK(flags_on(Backend::opencl, R"("opencl")") == Flags{"-I.", "-O3", "--use_fast_math"});
}

TEST_CASE("settings that change only a device kernel's launch share one compile") {
    const auto text_with = [](std::int64_t block, std::int64_t tile) {
        return text_of(recipe_on(Backend::cuda,
                                 {{"language", R"("cuda")"},
                                  {"grid", "[1]"},
                                  {"block", R"(["width"])"},
                                  {"parameters", R"({"width": [8, 16], "tile": [1, 2]})"}},
                                 {{"width", block}, {"tile", tile}},
                                 "__global__ void tiny(double* out) { *out = tile; }"));
    };
    CHECK(text_with(8, 1) == text_with(16, 1));
    CHECK(text_with(8, 1) != text_with(8, 2));
}

TEST_CASE("every back end has advice, and code of its own wherever it has a device") {
    for (const Backend backend : all_backends()) {
        INFO(to_text(backend));
        CHECK_FALSE(backends::runtime_of(backend).remedy("").empty());
        CHECK(backends::runtime_of(backend).tools().has_value() == (backend != host_backend));
    }
    CHECK_REFUSED(backends::runtime_of(Backend::unknown), "only for imported results");
    CHECK_REFUSED(backends::device_runtime_of(host_backend), "no devices");
}

TEST_CASE("a platform sees only its own card, whichever variables had chosen the visible ones") {
    const auto second_of = [](Backend backend, Environment environment) {
        const platform::DeviceList list{
            {{.backend = backend, .id = "GPU-a"}, {.backend = backend, .id = "GPU-b"}}};
        const auto found =
            backends::on_devices({.environment = std::move(environment)}, {.device = 1}, list);
        REQUIRE(found.size() == 1);
        return found[0].environment;
    };
    CHECK(second_of(Backend::cuda, {}) == Environment{{"CUDA_VISIBLE_DEVICES", "GPU-b"}});
    CHECK(second_of(Backend::hip, {}) == Environment{{"ROCR_VISIBLE_DEVICES", "1"}});
    CHECK(second_of(Backend::hip,
                    {{"ROCR_VISIBLE_DEVICES", "4,5,6"}, {"HIP_VISIBLE_DEVICES", "0,2"}}) ==
          Environment{{"ROCR_VISIBLE_DEVICES", "6"}});
    CHECK(second_of(Backend::opencl, {}).empty());
}
