#include "tests/tuner/exchange_examples.hpp"

#include <array>

using namespace crosstune;
using namespace crosstune::testing;

TEST_CASE("a results CSV has its unit in the header and parameters in the other columns") {
    for (const std::string heading : {"time_ms", "Time (ms)", "runtime [ms]", "Time in msec"}) {
        const Imported file = import_text("Kernel,Device,problem,tile,kind," + heading +
                                          "\nk,D,\"n=4,m=2\",8,\"16,16\",1.5\n");
        CHECK(file.format == "csv");
        REQUIRE(file.rows == 1);
        CHECK(file.all[0].kernel == "k");
        CHECK(file.all[0].platform == "D");
        CHECK(to_text(file.all[0].problem) == "m=2,n=4");
        CHECK(file.all[0].settings == Settings{{"tile", integer(8)}, {"kind", "16,16"}});
        CHECK(file.all[0].time_ns == 1.5e6);
        CHECK(file.all[0].unit == "ms");
    }
}

TEST_CASE("a results CSV may come from a spreadsheet in another country") {
    const Imported file =
        import_text("\xEF\xBB\xBFMy runs;;;\r\n\r\nshare;tile;on;Time (\u00B5s)\r\n"
                    "0,5;1 024;TRUE;2,5\r\n");
    REQUIRE(file.rows == 1);
    CHECK(file.all[0].settings == Settings{{"share", 0.5}, {"tile", integer(1024)}, {"on", true}});
    CHECK(file.all[0].time_ns == 2500);
}

TEST_CASE("a CSV row without a usable time is a failure or is left out") {
    const Imported file = import_text("a,status,time_s\n1,,X\n2,Compile Error,failed\n3,ok,0\n"
                                      "4,,-1\n5,,NaN\n6,,\n7,,2\n");
    REQUIRE(file.rows == 3);
    CHECK(file.all[0].status == Status::unsupported);
    CHECK(file.all[1].status == Status::compile_error);
    CHECK(file.all[2].time_ns == 2e9);
    CHECK(file.warnings.size() == 4);
    CHECK(file.warns("f: line 4 (row 3): the time is 0 s"));
}

TEST_CASE("a spreadsheet's totals and remarks are not results") {
    const Imported file = import_text("kernel,a,time_ms,Notes\nsum,1,2,fast\nTotal,,2,\n");
    REQUIRE(file.rows == 1);
    CHECK(file.all[0].settings == Settings{{"a", integer(1)}});
    CHECK(file.warns("line 3 (row 2): \"Total\" marks a summary"));
    CHECK(file.columns.at(3).role == ColumnRole::ignore);
    CHECK(import_text("kernel,a,time_ms,Notes\nsum,1,2,\n").rows == 1);
}

TEST_CASE("names and values that are not UTF-8 are refused, since they would be stored as one") {
    const auto files_with = [](const std::string& text) {
        return std::array{
            "a,time_ms\nx" + text + ",1\n", "a" + text + ",time_ms\n1,1\n",
            "kernel,time_ms\nk" + text + ",1\n", "platform,time_ms\np" + text + ",1\n",
            R"({"results": [{"invalidity": "compile", "configuration": {"a": ")" + text + "\"}}]}"};
    };
    // Latin-1, a lone later byte, cut short, too long a form, half a pair, beyond Unicode.
    for (const char* bytes :
         {"\xE9t", "\xA6", "\xE2\x82", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
        for (const std::string& file : files_with(bytes)) {
            CHECK_REFUSED(import_text(file), "(row 1): a name or a value is not UTF-8");
        }
    }
    for (const std::string& file : files_with("\u00E9\u20AC\uD7FF\uE000\U0010FFFF")) {
        CHECK(import_text(file).rows == 1);
    }
    CHECK(import_text("status,time_ms,message\ncrash,,\xE9\n").rows == 1);
}

TEST_CASE("an ambiguous results CSV is refused with the place and the fix") {
    CHECK_REFUSED(import_text("a,time\n1,2\n"), "f: line 1, column 2 (time): the unit is not");
    CHECK_REFUSED(import_text("a,b\n1,2\n"), "time column");
    CHECK_REFUSED(import_text("time_ms,time_s\n1,2\n"), "which column is the time");
    CHECK_REFUSED(import_text("a,a,time_s\n1,2,3\n"), "same heading");
    CHECK_REFUSED(import_text("a;time_ms\n1;1,234\n"), "ambiguous");
    CHECK_REFUSED(import_text("a,time_ms\n1,fast\n"), "line 2, column 2");
    CHECK_REFUSED(import_text("status,time_ms\ngood,1\n"), "line 2, column 1 (status)");
    CHECK_REFUSED(import_text("problem,time_ms\nlarge,1\n"), "NAME=INTEGER");
}
