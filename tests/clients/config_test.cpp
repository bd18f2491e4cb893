#include "clients/node/config.hpp"
#include "tests/schema/refusal.hpp"

using namespace crosstune;

TEST_CASE("the client's options are read from text") {
    node::Config config;
    config.set("token", " secret\n");
    config.set("settings", "a.json::b");
    config.set("cache", "here");
    config.set("report_misses", "1");
    CHECK(config.token == "secret");
    CHECK(config.settings == std::vector<std::string>{"a.json", "b"});
    CHECK(config.cache == std::filesystem::current_path() / "here");
    CHECK(config.report_misses);
}

TEST_CASE("an empty value restores an option's default") {
    node::Config config;
    config.set("refresh_s", "0");
    config.set("backend", "cuda");
    CHECK(config.refresh.count() == 0);
    CHECK(config.backend.has_value());
    config.set("refresh_s", "");
    config.set("backend", "");
    CHECK(config.refresh.count() == 60);
    CHECK_FALSE(config.backend.has_value());
}

TEST_CASE("an option or a value that makes no sense is refused") {
    node::Config config;
    CHECK_REFUSED(config.set("sever", "x"), R"(did you mean "server"?)");
    CHECK_REFUSED(config.set("token", "a\r\nb"), "a token is one line");
    CHECK_REFUSED(config.set("plain_http", "yes"), "neither 1 nor 0");
    for (const char* period : {"-1", "1.5", "99999999999"}) {
        CHECK_REFUSED(config.set("refresh_s", period), "whole number of seconds");
    }
}

TEST_CASE("each server and request has its own folder in the cache") {
    const node::Config one{.server = "one", .cache = "/cache"};
    const node::Config other{.server = "other", .cache = "/cache"};
    CHECK(one.folder_for("/../a").parent_path() == "/cache");
    CHECK(one.folder_for("/a") != one.folder_for("/b"));
    CHECK(one.folder_for("/a") != other.folder_for("/a"));
}
