#include "agent/build/cache.hpp"
#include "tests/schema/temporary_folder.hpp"

#include <doctest/doctest.h>

using namespace crosstune;
namespace fs = std::filesystem;

TEST_CASE("a trim removes what was unused for longest, and nothing that a job has claimed") {
    const std::string bytes(100, 'x');
    const testing::TemporaryFolder cache({{"libraries/a.so", bytes},
                                          {"kernels/b/deep/kernel.c", bytes},
                                          {"libraries/c.so", bytes},
                                          {"include/d/header.h", bytes},
                                          {"work/elsewhere-old/file", bytes},
                                          {"work/elsewhere-new/file", bytes}});
    const std::vector<std::string> oldest_first{"work/elsewhere-old", "libraries/a.so", "kernels/b",
                                                "libraries/c.so", "include/d"};
    auto used = fs::file_time_type::clock::now() - std::chrono::days(10);
    for (const std::string& entry : oldest_first) {
        fs::last_write_time(cache.path() / entry, used += std::chrono::hours(1));
    }
    const auto left_after_trim = [&](std::int64_t limit_bytes) {
        build::trim_cache(cache.path(), limit_bytes);
        std::string letters;
        for (const std::string& entry : oldest_first) {
            letters += fs::exists(cache.path() / entry) ? entry.substr(entry.find('/') + 1, 1) : "";
        }
        return letters;
    };
    CHECK(left_after_trim(400) == "abcd");
    build::CacheClaim(cache.path()).use(cache.path() / "libraries/a.so");
    CHECK(left_after_trim(399) == "acd");
    {
        const build::CacheClaim job(cache.path());
        job.use(cache.path() / "libraries/c.so");
        CHECK(left_after_trim(0).find('c') != std::string::npos);
        CHECK(fs::exists(job.scratch()));
    }
    CHECK(left_after_trim(0).empty());
    CHECK(fs::exists(cache.path() / "work/elsewhere-new"));
}
