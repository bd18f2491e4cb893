#include "tests/tuner/examples.hpp"
#include "tuner/manifest/space_size.hpp"
#include "tuner/space/space.hpp"

using namespace crosstune;

namespace {

Kernel t1(const std::string& condition, std::vector<std::string>& warnings,
          const std::string& sizes = "[48, 6]") {
    return manifest::parse_space(
        R"x({"ConfigurationSpace": {"TuningParameters": [
        {"Name": "block", "Type": "int", "Values": "[1] + [2**i for i in range(1, 6)]", "Default": 30},
        {"Name": "tile", "Type": "uint", "Values": "list(range(1, 4))", "Default": [2]}],
        "Conditions": [{"Parameters": [], "Expression": ")x" +
            condition + R"("}]}, "KernelSpecification": {"ProblemSize": )" + sizes + "}}",
        "t1.json", warnings);
}

double valid(const std::string& condition, const std::string& sizes = "[48, 6]") {
    std::vector<std::string> warnings;
    const Kernel kernel = t1(condition, warnings, sizes);
    return manifest::count_space(kernel, kernel.problem).valid.points;
}

} // namespace

TEST_CASE("a T1 condition sees the problem's sizes, and the ends of a parameter's values") {
    CHECK(valid("ProblemSize[0] % block == 0") == 15);
    CHECK(valid("ProblemSize [ 1 ] > block and ProblemSize[-1] == 6") == 9);
    CHECK(valid("block < max(tile) and tile > min( block )") == 4);
    CHECK(valid("max(block, tile) < 3") == 4);
    CHECK(valid("ProblemSize[1] == 6", R"([48, "tile * 3"])") == 6);
    CHECK(valid("ProblemSize[0] == block", "16") == 3);
    CHECK_REFUSED(valid("ProblemSize[2] > 0"), "Conditions[0].Expression: index 2 is outside");
    CHECK_REFUSED(valid("ProblemSize[0] > 0", "null"), "does not give it");
}

TEST_CASE("a T1 default outside the space is moved, with a warning") {
    std::vector<std::string> warnings;
    CHECK(t1("tile < 3", warnings).stated_default == Settings{{"block", 32L}, {"tile", 2L}});
    CHECK(warnings.at(0).ends_with("so block=32 stands in for block=30"));
    CHECK(t1("tile != 2", warnings).stated_default == Settings{{"block", 32L}, {"tile", 1L}});
}
