#include "system/dates.hpp"

#include <doctest/doctest.h>

using namespace crosstune;

TEST_CASE("a timestamp may have a time, a fraction and a zone") {
    CHECK(parse_timestamp("2000-02-29") == 951'782'400'000);
    CHECK(parse_timestamp("1970-01-01T00:01") == 60'000);
    CHECK(parse_timestamp("1970-01-01 00:00:01.2349Z") == 1234);
    CHECK(parse_timestamp("1970-01-01 00:00:01.5 UTC") == 1500);
    CHECK(parse_timestamp("1970-01-01T00:00:00-01") == 3'600'000);
    CHECK(parse_timestamp("1970-01-01T01:30:00+01:30") == 0);
    CHECK(parse_timestamp("1970-01-01T00:00:00 +0130") == -5'400'000);
}

TEST_CASE("what is no timestamp, or names a day that does not exist, is not read") {
    for (const char* text :
         {"", "2026-02-31", "2100-02-29", "2026-13-01", "1-2-3", "01-02-24", "2026-1-1",
          "2026-01-01T", "2026-01-01T24:00", "2026-01-01T10", "2026-01-01T10:00:7",
          "2026-01-01T10:00+1", "2026-01-01T10:00+24", "2026-01-01 10:00 CET"}) {
        CAPTURE(text);
        CHECK_FALSE(parse_timestamp(text));
    }
}

TEST_CASE("an exact timestamp keeps its milliseconds, before the epoch too") {
    CHECK(exact_timestamp_text(951'782'400'050) == "2000-02-29T00:00:00.050+00:00");
    CHECK(exact_timestamp_text(-1, "Z") == "1969-12-31T23:59:59.999Z");
}
