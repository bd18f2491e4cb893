#include "schema/platform.hpp"
#include "schema/sweep.hpp"
#include "system/dates.hpp"
#include "tests/schema/refusal.hpp"
#include "tests/schema/temporary_folder.hpp"

#include <fcntl.h>

#include <set>

using namespace crosstune;
using namespace std::string_literals;
namespace fs = std::filesystem;

TEST_CASE("values read as a person would type them") {
    CHECK(to_text(Value{true}) == "true");
    CHECK(to_text(Value{-3L}) == "-3");
    CHECK(to_text(Value{2.0}) == "2.0");
    CHECK(to_text(Value{0.1}) == "0.1");
    CHECK(to_text(Value{1e30}) == "1e+30");
    CHECK(to_text(Settings{{"b", "static"s}, {"a", 1L}}) == "a=1 b=static");
}

TEST_CASE("a problem is parsed from its own text") {
    const Problem problem{{"nx", 256}, {"ny", -1}};
    CHECK(to_text(problem) == "nx=256,ny=-1");
    CHECK(parse_problem(to_text(problem)) == problem);
    CHECK(parse_problem(" ny = -1 , nx=256,") == problem);
    CHECK(parse_problem("").empty());
    for (const char* text : {"n", "n=", "=1", "n=1.5", "n=1=2", "n=9223372036854775808"}) {
        CHECK_REFUSED(parse_problem(text), "is not NAME=INTEGER");
    }
    CHECK_REFUSED(parse_problem("n=1,n=2"), R"("n" is given twice)");
}

TEST_CASE("a budget is a count or a time") {
    CHECK(parse_budget("200").evaluations == 200);
    CHECK_FALSE(parse_budget("200").seconds);
    CHECK(parse_budget("500ms").seconds == 0.5);
    CHECK(parse_budget("1.5s").seconds == 1.5);
    CHECK(parse_budget("5m").seconds == 300);
    CHECK(parse_budget("5min").seconds == 300);
    CHECK(parse_budget("2h").seconds == 7200);
    for (const char* text : {"", "0", "-1", "1.5", "s", "0s", "-2s", "infs", "nanh", "3 days"}) {
        CHECK_REFUSED(parse_budget(text), "neither a number of evaluations");
    }
}

TEST_CASE("splitting keeps empty parts, so joining undoes it") {
    for (const char* text : {"", ",", "a", "a,,b,"}) {
        CHECK(join(split(text, ','), ",") == text);
    }
    CHECK(split("a,,b,", ',').size() == 4);
    CHECK(trim(" \ta b\r\n") == "a b");
}

TEST_CASE("a suggestion is made only when one choice is closest") {
    CHECK(suggest("sorce", {"source", "entry"}, "keys") == R"(did you mean "source"?)");
    CHECK(suggest("ENTRY", {"source", "entry"}, "keys") == R"(did you mean "entry"?)");
    CHECK(suggest("tile_z", {"tile_x", "tile_y"}, "keys") == "keys are tile_x, tile_y");
    CHECK(suggest("colour", {"source", "entry"}, "keys") == "keys are source, entry");
    CHECK(suggest("x", {}, "keys") == "there are no keys");
    CHECK_REFUSED(parse_enum<Status>("timout"), R"(did you mean "timeout"?)");
}

TEST_CASE("quantities take the next unit before they round to 1000") {
    CHECK(bytes_text(512) == "512 B");
    CHECK(bytes_text(1.5 * 0x1p30) == "1.5 GiB");
    CHECK(bytes_text(999.9 * 1024) == "0.976 MiB");
    CHECK(time_text(12.34e6) == "12.3 ms");
    CHECK(time_text(999.9) == "1.00 us");
    CHECK(time_text(90e9) == "90.00 s");
    CHECK(timestamp_text(951'782'400'999) == "2000-02-29T00:00:00Z");
}

TEST_CASE("hashes are SHA-256 and keep fields apart") {
    CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    CHECK(FieldHash().add("ab").add("c").hex() != FieldHash().add("a").add("bc").hex());
    CHECK(FieldHash().add("").hex() != FieldHash().hex());
    CHECK(random_hex(32).size() == 32);
}

TEST_CASE("a bundle holds only plain relative paths") {
    const auto with = [](const std::string& path) {
        return Bundle{.files = {{"kernel.json", ""}, {"kernel.json.old", ""}, {path, ""}}};
    };
    CHECK_NOTHROW(check_paths(with("en-tête/a b..h")));
    for (const std::string& path : {""s, "/a"s, "../a"s, "a/../b"s, "./a"s, "a//b"s, "a\0b"s}) {
        CHECK_REFUSED(check_paths(with(path)), "bundle.files: ");
    }
    CHECK_REFUSED(check_paths(with("kernel.json/a")), "both a file and a folder");
    CHECK_REFUSED(check_paths(Bundle{}), "bundle.manifest");
    CHECK(hash_of(with("a")) != hash_of(with("b")));
}

TEST_CASE("a platform's identity ignores only its name and its memory") {
    const Platform base{.name = "a", .device = "Xeon", .compiler = "gcc", .cores = 2};
    Platform twin = base;
    twin.name = "b";
    twin.memory_bytes = 1;
    CHECK(identity_of(twin) == identity_of(base));

    std::vector<Platform> others(9, base);
    others[1].backend = Backend::cuda;
    others[2].device = "Epyc";
    others[3].compiler = "clang";
    others[4].compiler_major = 13;
    others[5].target = "znver3";
    others[6].flags = {"-O2"};
    others[7].cores = 4;
    others[8].label = "fast";
    std::set<std::string> identities;
    for (const Platform& other : others) {
        identities.insert(identity_of(other));
    }
    CHECK(identities.size() == others.size());
}

TEST_CASE("a platform is found by name, then by compiler, then by part of its name") {
    const std::vector<Platform> platforms{{.name = "xeon", .compiler = "gcc"},
                                          {.name = "xeon-clang++", .compiler = "clang"},
                                          {.name = "epyc-clang", .compiler = "clang"}};
    CHECK(choose_platform("xeon", platforms).name == "xeon");
    CHECK(choose_platform("g++", platforms).name == "xeon");
    CHECK(choose_platform("EPYC", platforms).name == "epyc-clang");
    CHECK(match_platform("", platforms) == nullptr);
    CHECK(match_platform("a100", platforms) == nullptr);
    CHECK_REFUSED(match_platform("clang", platforms), "could be any of xeon-clang++, epyc-clang");
    CHECK_REFUSED(choose_platform("zeon", platforms), R"(did you mean "xeon"?)");
    CHECK_REFUSED(choose_platform("xeon", {}), "crosstune agent");
}

TEST_CASE("a file is replaced whole, and a failed write leaves nothing behind") {
    const testing::TemporaryFolder folder;
    const fs::path path = folder.path() / "new" / "file";
    const std::string bytes = std::string(200'000, 'x') + "\0y"s;
    write_file(path, "old");
    write_file(path, bytes, Durability::on_disk, 0600);
    CHECK(read_file(path) == bytes);
    CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

    CHECK_THROWS(write_file(path.parent_path(), "a folder is in the way"));
    CHECK(std::distance(fs::recursive_directory_iterator(folder.path()), {}) == 2);
    CHECK_THROWS_WITH_AS(read_file(folder.path() / "absent"), doctest::Contains("absent"), Error);
}

TEST_CASE("a hold is shared or alone, and ends with its descriptor") {
    const testing::TemporaryFolder folder;
    Descriptor first = open_file(folder.path() / "lock", O_RDWR | O_CREAT);
    const Descriptor second = open_file(folder.path() / "lock", O_RDWR);
    REQUIRE(try_hold(first, Hold::shared, 0, 2));
    CHECK(try_hold(second, Hold::shared, 1));
    CHECK_FALSE(try_hold(second, Hold::alone, 1));
    CHECK(try_hold(second, Hold::alone, 2));
    CHECK(is_held(first, 2));
    CHECK_FALSE(is_held(second, 2));
    first.close();
    CHECK(try_hold(second, Hold::alone, 0, 2));
}
