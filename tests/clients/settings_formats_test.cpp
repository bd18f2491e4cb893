#include "clients/cli/views/settings_formats.hpp"
#include "tests/schema/refusal.hpp"

using namespace crosstune;

namespace {

std::string setting_as(cli::SettingsFormat format, const std::string& name,
                       const std::string& value, const std::string& prefix = "") {
    LookUpReport best;
    best.match = Match::exact;
    best.settings[name] = value;
    return cli::settings_text(best, format, prefix);
}

} // namespace

TEST_CASE("a value is quoted for whatever reads it") {
    CHECK(setting_as(cli::SettingsFormat::env, "a", "it's $x") ==
          "export a='it'\\''s $x'\nexport CROSSTUNE_MATCH=exact\n");
    CHECK(setting_as(cli::SettingsFormat::defines, "a", "long long") == "'-Da=long long'\n");
    CHECK(setting_as(cli::SettingsFormat::cmake, "a", R"("${x}@y@\)") ==
          R"(set(a "\"\${x}\@y\@\\"))"
          "\nset(CROSSTUNE_MATCH \"exact\")\n");
}

TEST_CASE("a name that its reader treats specially needs a prefix") {
    for (const char* name : {"PATH", "IFS", "LD_PRELOAD", "CROSSTUNE_SERVER"}) {
        CHECK_REFUSED(setting_as(cli::SettingsFormat::env, name, "1"), "--prefix");
    }
    CHECK_REFUSED(setting_as(cli::SettingsFormat::cmake, "CMAKE_CXX_FLAGS", "1"), "--prefix");
    CHECK(setting_as(cli::SettingsFormat::env, "PATH", "1", "K_").starts_with("export K_PATH=1\n"));
    CHECK(setting_as(cli::SettingsFormat::defines, "PATH", "1") == "-DPATH=1\n");
}

TEST_CASE("what quoting cannot make safe is refused") {
    CHECK_REFUSED(setting_as(cli::SettingsFormat::env, "a b", "1"), "cannot be a variable's name");
    CHECK_REFUSED(setting_as(cli::SettingsFormat::env, "a", "x[$(y)]"), "a shell might evaluate");
    CHECK_REFUSED(setting_as(cli::SettingsFormat::defines, "a", "1\n2"), "not one line");
    CHECK_REFUSED(setting_as(cli::SettingsFormat::cmake, "a", std::string(1, '\0')),
                  "not one line");
}

TEST_CASE("the portable library's settings are macros only with a prefix") {
    LookUpReport best;
    best.settings = {{"threads", std::int64_t{4}}, {"tile", std::int64_t{8}}};
    best.library_settings = {"threads"};
    CHECK(cli::settings_text(best, cli::SettingsFormat::defines, "") == "-Dtile=8\n");
    CHECK(cli::settings_text(best, cli::SettingsFormat::defines, "K_") ==
          "-DK_threads=4 -DK_tile=8\n");
}
