#include "tests/schema/temporary_folder.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/package/implementations.hpp"
#include "tuner/package/package.hpp"

#include <set>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

package::Package package_with(const Members& members = {}, Files files = {}) {
    files.insert({{"kernel.json", manifest_text(members)}, {"tiny.cpp", "void tiny();\n"}});
    return package::open_package({.files = std::move(files)});
}

std::string version_with(const Members& members = {}, const Files& files = {}) {
    return package::version_of(package_with(members, files));
}

package::Package load_from(const Files& files, const std::string& path = "") {
    return package::load_package(TemporaryFolder(files).path() / path);
}

std::string paths_of(const package::Package& package) {
    return join(keys_of(package.bundle.files));
}

} // namespace

TEST_CASE("includes are found outside comments and strings") {
    const auto includes = includes_of("\xEF\xBB\xBF#include <a.h>\r\n"
                                      "// #include <no.h>\n/*\n#include <no.h>\n*/\n"
                                      "const char* text = \"/*\";\n"
                                      "#if 0\n  #  include /* why */ \"sub dir/b.h\" // c\n#endif\n"
                                      "#include MACRO\n#include <open\n/* open");
    REQUIRE(names_of(includes) == std::vector{"a.h"s, "sub dir/b.h"s});
    CHECK((includes[0].leading && !includes[0].quoted));
    CHECK((!includes[1].leading && includes[1].quoted));
}

TEST_CASE("a mention is a whole identifier in code") {
    CHECK(mentions("#pragma omp for collapse(TILE)", "TILE"));
    CHECK_FALSE(mentions("#include <TILE.h>\nint TILE_X; // TILE", "TILE"));
}

TEST_CASE("a package gathers what its sources reach, wherever it lies") {
    const package::Package package = load_from(
        {{"mon café/kernel.json",
          manifest_text({{"include_paths", R"(["../en-têtes", "/opt/none"])"}})},
         {"mon café/tiny.cpp", "#include <cmath>\n#include <a b.h>\n#include \"../near.h\"\n"},
         {"mon café/unused.h", ""},
         {"near.h", "#include \"near.h\"\n"},
         {"en-têtes/a b.h", "#include \"deep/c.h\"\n"},
         {"en-têtes/deep/c.h", "#include \"../a b.h\"\n"}},
        "mon café");
    CHECK(paths_of(package) ==
          "en-têtes/a b.h, en-têtes/deep/c.h, mon café/kernel.json, mon café/tiny.cpp, near.h");
    CHECK(package.file("../near.h") == "#include \"near.h\"\n");
    CHECK(package::version_of(package::open_package(package.bundle)) ==
          package::version_of(package));
}

TEST_CASE("a bundle keeps every folder that an include names") {
    const package::Package package = load_from({{"src/k/other.json", manifest_text()},
                                                {"src/k/tiny.cpp", "#include \"../../src/a.h\"\n"},
                                                {"src/a.h", ""}},
                                               "src/k/other.json");
    CHECK(paths_of(package) == "src/a.h, src/k/other.json, src/k/tiny.cpp");
}

TEST_CASE("data and libraries travel with a kernel") {
    const Members members{with_argument(R"("type": "u8", "shape": [1], "fill": "./x.npy")"),
                          {"libraries", R"(["m", "mine", "extra.o"])"},
                          {"library_paths", R"("lib/")"}};
    const package::Package package = load_from({{"kernel.json", manifest_text(members)},
                                                {"tiny.cpp", ""},
                                                {"x.npy", ""},
                                                {"extra.o", ""},
                                                {"lib/libmine.a", ""}});
    CHECK(paths_of(package) == "extra.o, kernel.json, lib/libmine.a, tiny.cpp, x.npy");
}

TEST_CASE("a missing file is named with its key") {
    const auto load = [](const Members& members) {
        return load_from({{"kernel.json", manifest_text(members)}, {"tiny.cpp", ""}});
    };
    CHECK_REFUSED(load_from({}), "kernel.json: no such file");
    CHECK_REFUSED(load({{"source", R"("gone.cpp")"}}),
                  R"(kernel.json: source: cannot find the file "gone.cpp")");
    CHECK_REFUSED(load({{"source", R"("/tiny.cpp")"}}), R"(source: "/tiny.cpp" is absolute)");
    CHECK_REFUSED(load({{"include_paths", R"("gone")"}}),
                  R"(include_paths: cannot find the folder "gone")");
    CHECK_REFUSED(load({{"verify", R"({"expected": {"out": "gone.npy"}})"}}),
                  "verify.expected.out: cannot find");
    CHECK_REFUSED(package_with({{"source", R"("../tiny.cpp")"}}),
                  R"(source: the bundle has no file "../tiny.cpp")");
}

TEST_CASE("the version's recipe is fixed, since stored results depend on it") {
    CHECK(version_with() == "00c6dbbf7ddb2d20");
}

TEST_CASE("the version changes with all that decides behaviour") {
    const std::string array = R"("type": "f32", "shape": ["n"])";
    const std::vector<std::string> versions{
        version_with(),
        version_with({}, {{"tiny.cpp", "void tiny(); \n"}}),
        version_with({}, {{"a.h", "1"}}),
        version_with({}, {{"a.h", "2"}}),
        version_with({}, {{"b.h", "2"}}),
        version_with({{"language", R"("c")"}}),
        version_with({{"entry", R"("other")"}}),
        version_with({{"init", R"("other")"}}),
        version_with({{"flags", R"("m")"}}),
        version_with({{"libraries", R"("m")"}}),
        version_with({{"problem_macros", "true"}}),
        version_with({{"cache", R"("flushed")"}}),
        version_with({{"parameters", R"({"a": [1, 2]})"}}),
        version_with({{"parameters", R"({"a": [1, 2]})"}, {"default", R"({"a": 2})"}}),
        version_with({{"verify", R"({"reference": "plain"})"}}),
        version_with({{"verify", R"({"rtol": 1e-9})"}}),
        version_with({with_argument(array)}),
        version_with({with_argument(array + R"(, "fill": 1)")}),
        version_with({with_argument(array + R"(, "role": "inout")")}),
        version_with({with_argument(R"("type": "f32", "shape": ["n + 1"])")}),
        version_with({with_argument(R"("type": "f32", "value": 1)")}),
        version_with({with_argument(R"("type": "f32", "value": 2)")})};
    CHECK(std::set(versions.begin(), versions.end()).size() == versions.size());
}

TEST_CASE("the version outlasts a wider space and other harmless edits") {
    const Members base{{"parameters", R"({"a": [1, 2], "b": [1]})"},
                       {"verify", R"({"reference": "plain"})"}};
    for (const auto& [key, json] : Members{{"parameters", R"({"b": [1], "a": [0, 1, 2, 3]})"},
                                           {"constraints", R"("a < 2")"},
                                           {"default", R"({"a": 2})"},
                                           {"problem", R"({"n": 9} /* larger */)"},
                                           {"name", R"("renamed")"},
                                           {"work", R"({"bytes": 1})"},
                                           {"timeout_s", "99"}}) {
        Members edited = base;
        edited[key] = json;
        CHECK_MESSAGE(version_with(edited) == version_with(base), json);
    }
    const Members::value_type portable{"language", R"("portable")"};
    CHECK(version_with({portable, {"parameters", R"({"tile_z": [4]})"}}) ==
          version_with({portable}));
    const package::Package moved = package::open_package(
        {"a/b/k.json", {{"a/b/k.json", manifest_text()}, {"a/b/tiny.cpp", "void tiny();\n"}}});
    CHECK(package::version_of(moved) == version_with());
}

TEST_CASE("a default outside the space is refused, unless another problem put it there") {
    const auto package = [](const std::string& stated) {
        return package_with({{"parameters", R"({"a": [1, 4, 3]})"},
                             {"constraints", R"("n % a == 0")"},
                             {"default", stated}},
                            {{"tiny.cpp", "int used = a;\n"}});
    };
    CHECK_REFUSED(
        package::check_problem(package(R"({"a": 3})"), {{"n", 8}}),
        R"(kernel.json: default: a=3 is outside the space: it breaks the constraint "n % a == 0")");
    CHECK(package::check_problem(package(R"({"a": 4})"), {{"n", 8}}).empty());
    CHECK(join(package::check_problem(package(R"({"a": 4})"), {{"n", 9}}))
              .ends_with("a=1 stands in for it"));
}

TEST_CASE("a data file must match its argument") {
    const package::Package package =
        package_with({with_argument(R"("type": "u8", "shape": ["n"], "fill": "x.npy")")},
                     {{"x.npy", npy_file("|u1", "(3,)", "abc")}});
    CHECK(package::check_problem(package, {{"n", 3}}).empty());
    CHECK_REFUSED(
        package::check_problem(package, {{"n", 4}}),
        "kernel.json: arguments[1].fill: x.npy: it holds u8[3], and the argument is u8[4]");
}

TEST_CASE("every suite kernel can be swept as it is") {
    for (const char* name : {"himeno", "jacobi", "stencil7", "triad"}) {
        CHECK(contains(package::suite_names(), name));
    }
    for (const std::string& name : package::suite_names()) {
        const package::Package package = package::suite_package(name).value();
        CHECK(package.kernel.name == name);
        CHECK(package::check_problem(package, package.kernel.problem).empty());
        CHECK(package::check_problem(package, package::small_problem_of(package)).empty());
        CHECK(package.kernel.work_bytes);
        CHECK(package.kernel.work_flops);
        for (const char* key : {"-openmp", "-cuda"}) {
            CHECK(package::suite_package(name + key).value().kernel.application == name);
        }
    }
    CHECK_FALSE(package::suite_package("triad-sycl"));
    CHECK_FALSE(package::suite_package("tri"));
}
