#include "agent/build/included_files.hpp"
#include "tests/schema/temporary_folder.hpp"

#include <doctest/doctest.h>

using namespace crosstune;

TEST_CASE("a compiler's dependency file is read as make reads it") {
    CHECK(
        platform::prerequisites_in("out.o: a.cpp /my\\ files/b.h \\\n  /c$$d.h /e\\#f.h\nb.h:\n") ==
        platform::Paths{"a.cpp", "/my files/b.h", "/c$d.h", "/e#f.h"});
}

TEST_CASE("a device kernel's headers are found through each other, under any condition") {
    const testing::TemporaryFolder folder({{"lib/a.h", "#if 0\n#include \"b.h\"\n#endif\n"},
                                           {"lib/b.h", "#include \"a.h\"\n"},
                                           {"lib/unused.h", ""}});
    std::set<std::string> names;
    for (const std::string& path :
         build::included_files("#include <a.h>\n#include <cstdint>\n", {"-Ilib"}, folder.path())) {
        if (std::filesystem::exists(folder.path() / path)) {
            names.insert(std::filesystem::path(path).filename());
        }
    }
    CHECK(names == std::set<std::string>{"a.h", "b.h"});
}

TEST_CASE("a job that meets two contents of one file is stopped") {
    const testing::TemporaryFolder folder({{"table.h", "1"}, {"own/cache.h", ""}});
    const std::string table = folder.path() / "table.h";
    platform::NodeFiles files({}, folder.path() / "own");
    const platform::Paths read = files.outside_own({"table.h", "own/cache.h"}, folder.path());
    CHECK(files.note(read) == platform::Paths{table});
    const std::string before = files.fingerprint(read);
    write_file(table, "22");
    CHECK(files.fingerprint(read) != before);
    CHECK_THROWS_WITH_AS(files.note(read), doctest::Contains("table.h"), Error);
}
