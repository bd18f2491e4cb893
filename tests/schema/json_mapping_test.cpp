#include "schema/json/json_mapping.hpp"
#include "schema/json/openapi.hpp"
#include "tests/schema/refusal.hpp"

using namespace crosstune;

// Not anonymous: the field lists name a function of each type that is never defined.
namespace mapping_test {

struct MappedBase {
    std::optional<Value> inherited;
};

struct MappedExample : MappedBase {
    std::vector<std::string> flags{"-O3"};
    std::map<std::string, int> sizes{{"n", 1}};
    std::optional<double> limit = 2;
};

CROSSTUNE_STRICT_FIELDS(MappedExample, limit, inherited, flags, sizes)

} // namespace mapping_test

using mapping_test::MappedExample;

TEST_CASE("a field list is held to its struct's fields, inherited ones too") {
    CHECK(mapping_detail::has_as_many_fields<MappedExample>(std::make_index_sequence<4>()));
    CHECK_FALSE(mapping_detail::has_as_many_fields<MappedExample>(std::make_index_sequence<5>()));
}

TEST_CASE("keys come in the list's order, and a given value replaces the default whole") {
    CHECK(encode(decode<MappedExample>("{}")) ==
          R"({"limit":2.0,"inherited":null,"flags":["-O3"],"sizes":{"n":1}})");
    const std::string given = R"({"limit":null,"inherited":"a","flags":[],"sizes":{"m":2}})";
    CHECK(encode(decode<MappedExample>(given)) == given);
    CHECK_REFUSED(decode<MappedExample>(R"({"flag": []})"), R"(did you mean "flags"?)");
}

TEST_CASE("a route's query keys are those of its entry") {
    CHECK(documented_query_keys("POST /v1/aliases") ==
          std::vector<std::string>{"alias", "platform"});
    CHECK(documented_query_keys("GET /v1/sweeps/{id}").empty());
}
