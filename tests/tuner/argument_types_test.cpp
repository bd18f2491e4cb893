// Vectors, complex numbers, structs and textures in a manifest.
#include "tests/tuner/examples.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/package/npy.hpp"

#include <complex>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

/// Of the argument after `out`: its size, and then each field's name and offset.
std::string laid_out(const std::string& members, const std::string& language = "cpp") {
    Members all{with_argument(members), {"language", '"' + language + '"'}};
    all.emplace("grid", language == "cpp" ? "" : "1");
    const Kernel kernel = kernel_with(all);
    std::string text = std::to_string(kernel.arguments[1].record.value().bytes);
    for (const Argument& argument : kernel.arguments) {
        text += argument.field ? " " + argument.name + "@" + std::to_string(argument.field->offset)
                               : "";
    }
    return text;
}

} // namespace

TEST_CASE("a struct's fields lie where the compiler puts them") {
    struct Inner {
        char flag;
        double weight;
    };
    struct Outer {
        short id;
        Inner inner;
        float* data;
        std::complex<float> phase;
        char last;
    };
    static_assert(sizeof(Outer) == 48 && offsetof(Outer, inner) == 8 &&
                  offsetof(Outer, data) == 24 && offsetof(Outer, last) == 40);
    CHECK(laid_out(R"("fields": [{"name": "id", "type": "i16", "value": 1},
        {"name": "inner", "fields": [{"name": "flag", "type": "bool", "value": true},
                                     {"name": "weight", "type": "f64", "value": "n"}]},
        {"name": "data", "type": "f32", "shape": ["n"]},
        {"name": "phase", "type": "complex64", "value": [0, 1]},
        {"name": "last", "type": "i8", "value": 0}])") ==
          "48 x.id@0 x.inner@8 x.inner.flag@0 x.inner.weight@8 x.data@24 x.phase@32 x.phase[0]@0 "
          "x.phase[1]@4 x.last@40");
}

TEST_CASE("CUDA and OpenCL align vectors in their own ways") {
    const std::string members = R"("shape": ["n"], "fields": [{"name": "id", "type": "i32"},
        {"name": "at", "type": "float3"}, {"name": "w", "type": "f16", "count": 2}])";
    CHECK(laid_out(members, "cuda") ==
          "20 x.id@0 x.at[0]@4 x.at[1]@8 x.at[2]@12 x.w[0]@16 x.w[1]@18");
    CHECK(laid_out(members, "opencl") ==
          "48 x.id@0 x.at[0]@16 x.at[1]@20 x.at[2]@24 x.w[0]@32 x.w[1]@34");
    CHECK(laid_out(R"("type": "float3", "shape": ["n"])", "opencl") == "16 x[0]@0 x[1]@4 x[2]@8");
    CHECK(laid_out(R"("bytes": 9, "fields": [{"name": "a", "type": "u8", "value": 0},
        {"name": "b", "type": "f64", "value": 0, "offset": 1}])") == "9 x.a@0 x.b@1");
}

TEST_CASE("an argument that cannot be is refused at its place") {
    const Members cuda{{"language", R"("cuda")"}, {"grid", "1"}};
    const std::vector<std::tuple<std::string, Members, std::string>> cases{
        {R"("type": "flaot4", "value": 1)",
         {},
         R"([1].type: unknown type "flaot4" (did you mean "float4"?)"},
        {R"("type": "float4", "value": [1, 2])",
         {},
         "[1].value: expected one number, or a list of 4"},
        {R"("type": "f16", "value": 70000)", {}, "70000.0 does not fit the type f16"},
        {R"("type": "bool", "value": 2)", {}, "2 does not fit the type bool"},
        {R"("type": "fp8", "shape": [1], "fill": 500)", {}, "[1].fill: does not fit the type fp8"},
        {R"("type": "u8", "shape": [1], "fill": {"random": [0, "n * n * n"]})",
         {},
         "for n=8 the bounds are [0, 512]"},
        {R"("type": "i32", "shape": [1], "fill": {"random": ["n", 8]})", {}, "they must rise"},
        {R"("value": 1, "fields": [])", {}, R"(a struct has no "value")"},
        {R"("bytes": 2, "fields": [{"name": "a", "type": "f32", "value": 0}])",
         {},
         "[1].bytes: the fields take 4"},
        {R"("shape": [1], "fields": [{"name": "a", "type": "f32", "count": 60000}])",
         {},
         "at most 4096 arguments"},
        {R"("shape": [1], "fields": [{"name": "a", "type": "f32", "role": "out"}])",
         {},
         "fields[0].role: a field has its array's role"},
        {R"("type": "f32", "shape": [1], "memory": "texture")",
         {},
         "of a cuda, hip or opencl kernel"},
        {R"("type": "f64", "shape": [1], "memory": "texture")", cuda,
         "a texture has 1 to 3 dimensions"},
        {R"("type": "f32", "shape": [1], "sampler": {})", cuda,
         "[1].sampler: is for a CUDA or HIP array"},
        {R"("type": "f16", "shape": [1])", {{"language", R"("fortran")"}}, "Fortran has no"},
        {R"("shape": [1], "fields": [])",
         {{"language", R"("portable")"}},
         "fields are a dimension"},
    };
    for (auto [members, others, message] : cases) {
        others.insert(with_argument(members));
        CHECK_REFUSED(instantiate(kernel_with(others), {{"n", 8}}), message);
    }
}

TEST_CASE("a NumPy file of complex numbers keeps each one's parts together") {
    const std::vector<float> by_column{0, 1, 20, 21, 10, 11, 30, 31};
    const std::string file =
        npy_file("<c8", "(2, 2)", {reinterpret_cast<const char*>(by_column.data()), 32}, true);
    const package::NpyArray array = package::parse_npy(file);
    std::vector<float> by_row(8);
    package::copy_elements(array, by_row.data());
    CHECK(array.shape == Shape{2, 2, 2});
    CHECK(by_row == std::vector<float>{0, 1, 10, 11, 20, 21, 30, 31});
}
