#include "clients/node/request_claim.hpp"
#include "tests/schema/temporary_folder.hpp"

#include <doctest/doctest.h>

#include <optional>

using namespace crosstune;

namespace {

namespace fs = std::filesystem;

/// No period ends while a test runs.
constexpr std::chrono::years century(100);

} // namespace

TEST_CASE("one process in each period makes the request, and the others see when it ends") {
    const testing::TemporaryFolder folder;
    std::optional<node::RequestClaim> first(std::in_place, folder.path() / "new", century);
    const node::RequestClaim second(folder.path() / "new", century);
    CHECK(first->is_mine());
    CHECK_FALSE(second.is_mine());
    CHECK(second.is_under_way());
    first.reset();
    CHECK_FALSE(second.is_under_way());
    CHECK_FALSE(node::RequestClaim(folder.path() / "new", century).is_mine());
}

TEST_CASE("nobody waits for a request whose process was killed") {
    const testing::TemporaryFolder folder;
    const node::RequestClaim first(folder.path(), century);
    fs::last_write_time(fs::directory_iterator(folder.path())->path(),
                        fs::file_time_type::clock::now() - std::chrono::minutes(1));
    CHECK_FALSE(node::RequestClaim(folder.path(), century).is_under_way());
}

TEST_CASE("with a period of 0 every process asks, and nothing is written") {
    const testing::TemporaryFolder folder;
    const node::RequestClaim first(folder.path(), {});
    CHECK(first.is_mine());
    CHECK(node::RequestClaim(folder.path(), {}).is_mine());
    CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("a claim removes the markers of old periods, and no other file") {
    const testing::TemporaryFolder folder(Files{{"turn-60", ""}, {"answer", ""}});
    CHECK(node::RequestClaim(folder.path(), std::chrono::seconds(60)).is_mine());
    CHECK_FALSE(fs::exists(folder.path() / "turn-60"));
    CHECK(fs::exists(folder.path() / "answer"));
}
