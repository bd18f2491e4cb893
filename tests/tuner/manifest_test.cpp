#include "tests/tuner/examples.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/space/space.hpp"

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

using Refusals = std::vector<std::pair<Members::value_type, std::string>>;

void check_refusals(const Refusals& refusals, const Members& others = {}) {
    for (const auto& [member, message] : refusals) {
        Members members = others;
        members[member.first] = member.second;
        CHECK_REFUSED(kernel_with(members), "k.json: " + message);
    }
}

Instance instance_with(const std::string& argument) {
    return instantiate(kernel_with({with_argument(argument)}), {{"n", 8}});
}

} // namespace

TEST_CASE("a manifest is read in full") {
    const Kernel kernel = kernel_with(
        {with_argument(
             R"("type": "f32", "shape": ["n + 2", 3], "fill": {"random": [-1, 2]}, "atol": 0.5)"),
         {"source", R"(["a.cpp", "b.cpp"])"},
         {"flags", R"("-DA=a b")"},
         {"parameters", R"x({"Z": [4, 32], "A": "[2 ** i for i in range(3)]", "ONE": 7})x"},
         {"default", R"({"Z": 32.0})"},
         {"verify", R"({"reference": "plain", "rtol": 0.25})"},
         {"work", R"({"bytes": "8 * n"})"},
         {"cache", R"("flushed")"},
         {"timeout_s", "2"}});
    CHECK(kernel.sources == std::vector{"a.cpp"s, "b.cpp"s});
    CHECK(kernel.flags == std::vector{"-DA=a b"s});
    CHECK(names_of(kernel.parameters) == std::vector{"Z"s, "A"s, "ONE"s});
    CHECK(kernel.parameters[1].values == std::vector<Value>{1L, 2L, 4L});
    CHECK(space::preferred_settings(kernel) == Settings{{"Z", 32L}, {"A", 1L}, {"ONE", 7L}});
    CHECK(kernel.answer == Answer::reference);
    CHECK(kernel.cache == CacheState::flushed);
    CHECK(kernel.timeout_s == 2);
    const Argument& input = kernel.arguments.at(1);
    CHECK(input.role == Role::in);
    CHECK(input.fill.low == -1);
    CHECK(input.rtol == 0.25);
    CHECK(input.atol == 0.5);

    const Instance instance = instantiate(kernel, complete_problem(kernel, {{"n", 10}}));
    CHECK(instance.arguments.at(1).shape == Shape{12, 3});
    CHECK(instance.memory_bytes == 2 * 10 * 8 + 2 * 36 * 4);
    CHECK(instance.work_bytes == 80);
    CHECK_FALSE(instance.work_flops);
}

TEST_CASE("integers are compared exactly, and inputs are random unless init fills them") {
    const auto integers = with_argument(R"("type": "i32", "shape": [1], "role": "inout")");
    const Kernel kernel = kernel_with({integers, {"verify", R"({"rtol": 0.5})"}});
    CHECK(kernel.answer == Answer::default_settings);
    CHECK(kernel.arguments[1].rtol == 0);
    CHECK(kernel.arguments[1].fill.high > 1);
    CHECK(kernel_with({integers, {"init", R"("fill")"}}).arguments[1].fill.high == 0);
}

TEST_CASE("a byte-order mark, CRLF and comments just work") {
    const std::string text = manifest_text({{"name", R"(/* why */ "a//b é" // and)"
                                                     "\n"}});
    CHECK(manifest::parse_kernel("\xEF\xBB\xBF// first\r\n" + join(split(text, '\n'), "\r\n"),
                                 "k.json")
              .name == "a//b é");
}

TEST_CASE("broken JSON is refused with its line") {
    CHECK_REFUSED(manifest::parse_kernel("{\n\"name\" 1}", "k.json"), "k.json: line 2, column 8");
    CHECK_REFUSED(manifest::parse_kernel("", "k.json"), "k.json: line 1");
    CHECK_REFUSED(manifest::parse_kernel("[]", "k.json"), "k.json: expected an object");
}

TEST_CASE("a bad top-level key is named") {
    check_refusals(
        {{{"constraint", "[]"}, R"(unknown key "constraint" (did you mean "constraints"?))"},
         {{"entry", ""}, R"(the key "entry" is missing)"},
         {{"source", ""}, R"(the key "source" is missing)"},
         {{"source", "[]"}, "source: name at least one file"},
         {{"source", R"(["a", 3])"}, "source[1]: expected a string, not 3"},
         {{"name", R"("a@b")"}, "name: a name has at most 200 bytes, and no @"},
         {{"entry", R"("a b")"}, "entry: expected a name of letters"},
         {{"language", R"("portabel")"},
          R"(language: unknown value "portabel" (did you mean "portable"?))"},
         {{"flags", R"(["a\nb"])"}, "flags[0]: a line break"},
         {{"problem", R"({"n": 1.5})"}, "problem.n: expected an integer"},
         {{"problem", R"({"a-b": 1})"}, "problem.a-b: a size needs a name"},
         {{"problem_macros", "1"}, "problem_macros: expected true or false"},
         {{"work", R"({"flop": 1})"}, R"(work: unknown key "flop" (did you mean "flops"?))"},
         {{"work", R"({"bytes": "m"})"}, R"(work.bytes: unknown name "m")"},
         {{"timeout_s", "0"}, "timeout_s: must be more than 0"},
         {{"compile_timeout_s", R"("1")"}, "compile_timeout_s: expected a number"}});
}

TEST_CASE("a bad argument is named") {
    const std::string bytes = R"("type": "u8", "shape": [1], )";
    check_refusals(
        {{{"arguments", "[]"}, R"(arguments: no array has the role "out")"},
         {{"arguments",
           R"([{"name": "a", "type": "i8", "value": 1}, {"name": "a", "type": "i8"}])"},
          R"(arguments[1].name: another argument is called "a")"},
         {with_argument(R"("type": "f17", "value": 1)"),
          R"(arguments[1].type: unknown type "f17")"},
         {with_argument(R"("type": "f32")"), R"(arguments[1]: give either "shape")"},
         {with_argument(R"("type": "f32", "value": 1, "role": "out")"),
          "arguments[1].role: only arrays have this"},
         {with_argument(R"("type": "f32", "shape": [])"), "arguments[1].shape: needs at least one"},
         {with_argument(R"("type": "f32", "shape": [1, "m"])"),
          R"(arguments[1].shape[1]: unknown name "m" (problem sizes are n))"},
         {with_argument(bytes + R"("value": 1)"), R"(arguments[1]: give either "shape")"},
         {with_argument(bytes + R"("roles": "in")"),
          R"(arguments[1]: unknown key "roles" (did you mean "role"?))"},
         {with_argument(bytes + R"("fill": "ones")"), R"(arguments[1].fill: unknown fill "ones")"},
         {with_argument(bytes + R"("fill": 256)"), "arguments[1].fill: does not fit the type u8"},
         {with_argument(bytes + R"("fill": 0.5)"), "arguments[1].fill: does not fit the type u8"},
         {with_argument(bytes + R"("fill": {"random": [2, 1]})"),
          "arguments[1].fill.random: expected [low, high]"},
         {with_argument(bytes + R"("layout": "row")"),
          "arguments[1].layout: only portable kernels"}});
}

TEST_CASE("a bad way to verify is named") {
    check_refusals(
        {{{"verify", R"({"rtol": -1})"}, "verify.rtol: must not be negative"},
         {{"verify", R"({"reference": "a", "expected": {}})"},
          R"(verify: give "reference" or "expected")"},
         {{"verify", R"({"source": "a.cpp"})"}, R"(verify.source: needs "reference")"},
         {{"verify", R"({"expected": {}})"}, R"(verify.expected: no file for the output "out")"},
         {{"verify", R"({"expected": {"y": "y.npy"}})"},
          "verify.expected.y: there is no argument"}});
}

TEST_CASE("a bad space is named") {
    check_refusals(
        {{{"parameters", R"({"a": []})"}, "parameters.a: has no values"},
         {{"parameters", R"({"a": [1, "1"]})"}, "parameters.a: the value 1 is listed twice"},
         {{"parameters", R"({"a": [[1]]})"}, "parameters.a[0]: expected a number"},
         {{"parameters", R"({"a": ["x\ny"]})"}, "parameters.a: a value must fit on one line"},
         {{"parameters", R"({"2a": [1]})"}, "parameters.2a: a parameter needs a name"},
         {{"parameters", R"({"n": [1]})"}, "parameters.n: a problem size has the same name"},
         {{"constraints", R"(["tile_x", "tile_z"])"},
          R"(constraints[1]: unknown name "tile_z" (parameters are tile_x, tile_y)"},
         {{"default", R"({"tilex": 1})"},
          R"(default: unknown parameter "tilex" (did you mean "tile_x"?))"},
         {{"default", R"({"tile_x": 3})"},
          "default.tile_x: 3 is not among the values of tile_x, which are 1, 2"}},
        {{"parameters", R"({"tile_x": [1, 2], "tile_y": [1]})"}});
}

TEST_CASE("a bad portable setting is named") {
    check_refusals(
        {{{"parameters", R"({"threads": [0]})"}, "parameters.threads: expected an integer from 1"},
         {{"parameters", R"({"collapse": [5]})"},
          "parameters.collapse: expected an integer from 1 to 4"},
         {{"parameters", R"({"schedule": ["auto"]})"},
          "parameters.schedule: expected one of static, dynamic, guided"},
         {{"parameters", R"({"streaming": [2]})"}, "parameters.streaming: expected true or false"},
         {{"problem", R"({"n": 1, "teams": 1})"},
          "problem.teams: the portable library has a setting"},
         {{"loops", "5"}, "loops: must be 1 to 4"},
         {with_argument(R"("type": "u8", "shape": [1, 1, 1, 1, 1])"),
          "arguments[1].shape: a view has 1 to 4"},
         {with_argument(R"("type": "u8", "shape": [1, 1], "layout": "123")"),
          R"(arguments[1]: "123" is neither a parameter nor a layout)"}},
        {{"language", R"("portable")"}});
}

TEST_CASE("a portable kernel's default is a plain parallel loop") {
    const Kernel kernel = portable_with(
        {with_argument(R"("type": "f32", "shape": [2, 2])"),
         {"parameters", R"({"teams": [4, 0], "threads": [2, 8, 4], "streaming": [1, 0]})"}});
    const Settings settings = space::preferred_settings(kernel);
    const launch_settings launch = launch_of(settings);
    CHECK(launch.teams == 0);
    CHECK(launch.threads == 8);
    CHECK(launch.collapse == 1);
    CHECK(launch.schedule == schedule_kind::fixed);
    CHECK_FALSE(portable_flag(settings, "streaming"));
    CHECK(layout_of(kernel.arguments[1], settings) == "row");
}

TEST_CASE("settings become a launch") {
    const launch_settings launch =
        launch_of({{"tile_x", 3L}, {"tile_z", 5L}, {"schedule", "guided"s}});
    CHECK(std::vector(launch.tile, launch.tile + 3) == std::vector{3L, 0L, 5L});
    CHECK(launch.schedule == schedule_kind::guided);
    CHECK(portable_flag({{"streaming", 1L}}, "streaming"));
}

TEST_CASE("only a portable kernel's own parameters are macros") {
    const Kernel kernel =
        portable_with({with_argument(R"("type": "f32", "shape": [2, 2], "layout": "order")"),
                       {"parameters", R"({"order": [12, 21], "row": [8], "teams": [1]})"}});
    for (const Parameter& parameter : kernel.parameters) {
        CHECK(parameter.is_macro == (parameter.name == "row"));
    }
    const Settings settings{{"order", 21L}, {"row", 8L}};
    CHECK(layout_of(kernel.arguments[0], settings) == "row");
    CHECK(layout_of(kernel.arguments[1], settings) == "21");
    CHECK(kernel_over(R"({"teams": ["any"]})").parameters.at(0).is_macro);
}

TEST_CASE("a listed value is found by its spelling before its worth") {
    const Parameter parameter{.name = "a", .values = {1L, 1.0, 2L}};
    CHECK(listed_value(parameter, 1.0) == Value{1.0});
    CHECK(listed_value(parameter, 2.0) == Value{2L});
    CHECK(listed_value(parameter, "2"s) == Value{2L});
}

TEST_CASE("arguments must fit their types and the memory") {
    CHECK(instance_with(R"("type": "i32", "value": "n / 2")").arguments[1].scalar == Value{4L});
    CHECK(instance_with(R"("type": "f32", "value": "n")").arguments[1].scalar == Value{8.0});
    CHECK_REFUSED(instance_with(R"("type": "u32", "value": -1)"),
                  "k.json: arguments[1].value: -1 does not fit the type u32");
    CHECK_REFUSED(instance_with(R"("type": "f32", "value": 1e39)"), "does not fit the type f32");
    CHECK_REFUSED(instance_with(R"("type": "f32", "shape": ["n - 8"])"),
                  R"(k.json: arguments[1].shape[0]: "n - 8" is 0)");
    CHECK_REFUSED(instance_with(R"("type": "f32", "shape": ["2 ** 40", "2 ** 40"])"),
                  "which no memory holds");

    const Kernel kernel = kernel_with();
    CHECK_NOTHROW(check_memory(kernel, {{"n", 64}}, 1024, "host"));
    CHECK_REFUSED(check_memory(kernel, {{"n", 65}}, 1024, "host"),
                  R"(k.json: arguments[0].shape: "out" takes 520 B)");
    CHECK_REFUSED(complete_problem(kernel, {{"size", 1}}),
                  R"(tiny has no size "size" (sizes are n))");
}
