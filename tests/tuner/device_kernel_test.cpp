#include "system/file.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/package/package.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

using Sizes = std::array<std::int64_t, 3>;

Members cuda(Members members) {
    members.insert({{"language", R"("cuda")"},
                    {"problem", R"({"n": 1000})"},
                    {"problem_size", R"("n")"},
                    {"parameters", R"({"block_size_x": [64], "tile": [2, 0]})"}});
    return members;
}

Members command(Members members) {
    members.insert({{"language", R"("command")"},
                    {"entry", ""},
                    {"arguments", ""},
                    {"run", R"("./app {n}")"},
                    {"verify", R"({"pattern": "ok"})"}});
    return members;
}

std::vector<Launch> launches(const Kernel& kernel, const Settings& settings = {}) {
    return launches_of(kernel.device->stages, kernel, kernel.problem,
                       named_values(kernel, {}, settings));
}

Geometry geometry(const Members& members, const Settings& settings = {}) {
    return launches(kernel_with(cuda(members)), settings).at(0).geometry;
}

std::string version(const Members& members) {
    return package::version_of(package::open_package(
        {.files = {{"kernel.json", manifest_text(members)}, {"tiny.cpp", ""}}}));
}

} // namespace

TEST_CASE("a grid is rounded up, by Kernel Tuner's rules") {
    CHECK(geometry({}).grid == Sizes{16, 1, 1});
    CHECK(geometry({{"grid_div_x", R"(["block_size_x", "tile"])"}}).grid == Sizes{8, 1, 1});
    CHECK(geometry({{"grid_div_x", "[]"}}).grid == Sizes{1000, 1, 1});
    CHECK(geometry({{"grid_div_x", "2.9"}}).grid == Sizes{500, 1, 1});
    CHECK(geometry({{"problem_size", R"(["n", "7 * tile"])"}}).grid == Sizes{16, 14, 1});
    CHECK(geometry({{"parameters", "{}"}}).block == Sizes{256, 1, 1});
    CHECK(geometry({{"block_size_names", R"(["tile", "block_size_x"])"}}).block == Sizes{2, 64, 1});
    CHECK(geometry({{"problem_size", ""}, {"grid", R"("n / 300")"}}).grid == Sizes{4, 1, 1});
    CHECK_REFUSED(geometry({{"grid_div_x", R"(["block_size_x", "tile"])"}}, {{"tile", 0L}}),
                  R"(grid_div_x[1]: "tile" is 0, and a grid's divisor must be at least 1)");
}

TEST_CASE("launches repeat in order, and an empty one is left out") {
    const Kernel kernel = kernel_with(cuda({{"launches", R"([{"repeat": 3, "launches": [
        {"entry": "a<tile,tiles>", "grid": "step"},
        {"arguments": [{"type": "i8", "value": "10 * step"}, "out"]}]}])"}}));
    const std::vector<Launch> all = launches(kernel);
    std::vector<std::string> entries;
    std::ranges::transform(all, std::back_inserter(entries), &Launch::entry);
    CHECK(join(entries, " ") == "tiny a<2,tiles> tiny a<2,tiles> tiny");
    CHECK(all.back().arguments.at(0).scalar == Value(20L));
    CHECK(all.back().geometry.grid[0] == 16);
    CHECK_REFUSED(launches(kernel_with(cuda({{"launches", R"({"repeat": "n ** 2"})"}}))), "200000");
}

TEST_CASE("faults in the new kinds of manifest are named") {
    const std::vector<std::pair<Members, std::string>> refusals{
        {cuda({{"problem_size", ""}, {"block", "64"}}), R"(give either "grid")"},
        {cuda({{"block", "[1, 2, 3, 4]"}}), "block: expected one to three"},
        {cuda({{"launches", R"({"arguments": ["ot"]})"}}), R"(did you mean "out")"},
        {cuda({{"launches", R"({"grid": "step"})"}}), R"(launches.grid: unknown name "step")"},
        {cuda({{"flags", R"("-O{level}")"}}), "flags: unknown name in {level}"},
        {cuda({{"init", R"("f")"}}), "init: runs on the host"},
        {cuda({with_argument(R"("type": "f32", "shape": 4, "memory": "local")")}), "only OpenCL"},
        {cuda({with_argument(R"("type": "f32", "shape": "tile")")}), "needs a reference"},
        {cuda({{"backends", R"({"opencl": {}})"}}),
         R"((on opencl): language: "cuda" does not run)"},
        {cuda({{"backends", R"({"hpi": {}})"}}), "backends: "},
        {cuda({{"backends", R"({"hip": {"name": "x"}})"}}), R"(backends.hip: unknown key "name")"},
        {{{"grid", "1"}}, R"(unknown key "grid")"},
        {{{"language", R"("fortran")"}, with_argument(R"("type": "u8", "value": 1)")}, "unsigned"},
        {command({{"run", R"("make && ./app")"}}), "run: no shell reads this"},
        {command({{"verify", "{}"}}), "no variant could be checked"},
        {command({{"verify", R"({"pattern": "(a"})"}}), "verify.pattern: not a regular expression"},
        {command({{"time", R"({"pattern": "a", "unit": "s"})"}}), "time.pattern: needs a group"},
        {command({{"rate", R"x({"pattern": "(a)", "of": "flops"})x"}}), "rate.of: "},
    };
    for (const auto& [members, message] : refusals) {
        CHECK_REFUSED(kernel_with(members), message);
    }
}

TEST_CASE("flags take settings, and other braces are left alone") {
    const Kernel kernel = kernel_with({{"parameters", R"({"o": ["-O3 -g", ""], "u": [true]})"},
                                       {"flags", R"(["{o}", "-DA={u}{n}", "-DB={0,{{u}}}"])"}});
    CHECK(flags_for(kernel, kernel.problem, {}) ==
          std::vector{"-O3"s, "-g"s, "-DA=18"s, "-DB={0,{u}}"s});
    CHECK(flags_for(kernel, kernel.problem, {{"o", ""s}}).size() == 2);
}

TEST_CASE("each back end of a portable kernel has its own settings") {
    const Kernel kernel =
        portable_with({{"loops", "2"},
                       {"parameters", R"({"tile_x": [0, 8], "block_y": [1, 16]})"},
                       {"constraints", R"(["tile_x < threads", "block_y * 4 <= threads"])"},
                       {"default", R"({"threads": 2})"},
                       {"backends", R"({"hip": {"parameters": {"threads": [64]}}})"}});
    const Settings host = space::default_settings(kernel, kernel.problem);
    const Settings gpu = space::default_settings(kernel_on(kernel, Backend::cuda), kernel.problem);
    CHECK((host.at("threads") == Value(2L) && !host.contains("block_y")));
    CHECK((gpu.at("threads") == Value(256L) && gpu.at("collapse") == Value(2L)));
    CHECK_FALSE(gpu.contains("tile_x"));
    CHECK(space::broken_constraint(kernel_on(kernel, Backend::cuda), kernel.problem,
                                   {{"block_y", 16L}, {"threads", 32L}}));
    CHECK(find_parameter(kernel_on(kernel, Backend::hip), "threads")->values.size() == 1);
    CHECK(resolve_only_anywhere(kernel, {{"threads", "1024"s}, {"form", "split"s}}) ==
          Settings{{"threads", 1024L}, {"form", "split"s}});
    CHECK_REFUSED(resolve_only_anywhere(kernel, {{"block_y", "3"s}}), "not among the values");
}

TEST_CASE("a kernel goes where its language runs, and host code to a device only if it says so") {
    const auto goes_to = [](const Members& members) {
        std::string names;
        for (const char* name : {"openmp", "openmp_target", "cuda", "hip", "opencl"}) {
            const Platform platform{.backend = parse_enum<Backend>(name), .compiler = "gcc"};
            names += is_meant_for(kernel_with(members), platform) ? " "s + name : "";
        }
        return trim(names);
    };
    CHECK(goes_to({}) == "openmp");
    CHECK(goes_to({{"backends", R"({"openmp_target": {}})"}}) == "openmp openmp_target");
    CHECK(goes_to({{"language", R"("portable")"}}) == "openmp openmp_target cuda hip");
    CHECK(goes_to(cuda({})) == "cuda hip");
    CHECK(goes_to(cuda({{"language", R"("hip")"}})) == "hip");
    CHECK(goes_to(command({{"backends", R"({"cuda": {}})"}})) == "openmp cuda");
}

TEST_CASE("launches, lines and a back end's own flags make a version, and its values do not") {
    const std::string base = version(cuda({}));
    CHECK(version(cuda({{"backends", R"({"hip": {"parameters": {"tile": [4]}}})"}})) == base);
    for (const Members& change : std::vector<Members>{{{"backends", R"({"hip": {"flags": "-g"}})"}},
                                                      {{"grid_div_x", "2"}},
                                                      {{"block", "32"}},
                                                      {{"shared_bytes", "8"}},
                                                      {{"launches", R"({"repeat": 2})"}}}) {
        CHECK(version(cuda(change)) != base);
    }
    for (const Members& change : std::vector<Members>{{{"run", R"("./app")"}},
                                                      {{"build", R"("make")"}},
                                                      {{"environment", R"({"A": 1})"}},
                                                      {{"verify", R"({"pattern": "OK"})"}}}) {
        CHECK(version(command(change)) != version(command({})));
    }
}

TEST_CASE("a template's parameters are told from the names that it uses") {
    const char* source = "template<class T, int TILE = WIDTH> void f(); // template <int OLD>";
    CHECK((is_template_parameter(source, "T") && is_template_parameter(source, "TILE")));
    CHECK_FALSE((is_template_parameter(source, "WIDTH") || is_template_parameter(source, "OLD")));
}

TEST_CASE("public T1 files are kernels" *
          doctest::skip(!std::filesystem::exists(CROSSTUNE_PUBLIC_DATA))) {
    const auto read = [](const char* path) {
        return manifest::parse_kernel(read_file(CROSSTUNE_PUBLIC_DATA + "/"s + path), path);
    };
    const Kernel convolution = read("benchmark_hub/t1/convolution_milo.json");
    const Settings settings{
        {"block_size_x", 32L}, {"block_size_y", 4L}, {"tile_size_x", 3L}, {"tile_size_y", 2L}};
    CHECK(launches(convolution, settings).at(0).geometry.grid == Sizes{43, 512, 1});
    CHECK(launches(convolution, settings).at(0).arguments.size() == 3);
    CHECK(convolution.arguments.at(2).memory == Memory::constant);
    CHECK(instantiate(convolution, convolution.problem).arguments.at(1).elements == 4110 * 4110);

    const Kernel addition = read("ktt/KernelTuningCudaScript.json");
    CHECK(launches(addition).at(0).geometry.grid == Sizes{32768, 1, 1});
    CHECK(addition.arguments.at(2).atol == 0.1);
    CHECK(addition.answer == Answer::files);
    CHECK(read("benchmark_hub/t1/hotspot_milo.json").device->warnings.size() == 1);
}
