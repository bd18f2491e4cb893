#include "system/file.hpp"
#include "tests/tuner/exchange_examples.hpp"

#include <zlib.h>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

const std::string cache_header = R"({"device_name": "GPU 1", "kernel_name": "add",
"problem_size": [64, 32], "tune_params_keys": ["a", "type"], "cache": {
)";

const std::string cache_entries =
    R"("1,int": {"a": 1, "type": "int", "time": 1.5, "times": [1, 2], "timestamp": "2024-01-02 03:04:05.678901+01:00"},
"2,a,b": {"a": 2, "type": "a,b \u00e9\ud83d\ude00\n", "time": 2e0, "GFLOP/s": -Infinity, "x": [NaN, null, true]},
"3,int": {"a": 3, "type": "int", "time": "CompilationFailedConfig"},
"4,int": {"a": 4, "type": "int", "__error__": "InvalidConfig"},
"5,0.5": {"GFLOP/s": "RuntimeFailedConfig"})";

const std::string cache = cache_header + cache_entries + "}\n}";

std::string t4_result(const std::string& invalidity, const std::string& value,
                      const std::string& unit = "") {
    return R"({"configuration": {"a": 1}, "times": {"runtimes": [2, 4]}, "invalidity": ")" +
           invalidity + R"(", "measurements": [{"name": "power", "value": 9}, {"name": "time", )" +
           R"("unit": ")" + unit + R"(", "value": )" + value + "}]}";
}

std::string t4_file(const std::string& results) {
    return R"({"metadata": {"timeunit": "miliseconds"}, "results": [)" + results + "]}";
}

std::string gzipped(std::string text) {
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, text.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(text.data());
    stream.avail_in = text.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string repeated(const std::string& text, int count, std::string_view separator = "") {
    return join(std::vector(count, text), separator);
}

const std::filesystem::path public_data = CROSSTUNE_PUBLIC_DATA;

} // namespace

TEST_CASE("a Kernel Tuner cache gives its header to every row, and keeps its failure kinds") {
    const Imported file = import_text(cache);
    CHECK(file.format == "kernel_tuner");
    CHECK(file.warnings.empty());
    REQUIRE(file.rows == 5);
    const exchange::ResultRow& first = file.all[0];
    CHECK(first.kernel == "add");
    CHECK(first.platform == "GPU 1");
    CHECK(to_text(first.problem) == "x=64,y=32");
    CHECK(first.settings == Settings{{"a", integer(1)}, {"type", "int"}});
    CHECK(first.time_ns == 1.5e6);
    CHECK(first.samples_ns == std::vector{1e6, 2e6});
    CHECK(first.unit == "ms");
    CHECK(first.measured_at_ms == 1704161045678);
    CHECK(file.all[1].settings.at("type") == Value("a,b \u00e9\U0001F600\n"));
    CHECK(file.all[1].samples_ns.empty());
    CHECK(file.all[2].status == Status::compile_error);
    CHECK(file.all[3].status == Status::unsupported);
    CHECK(file.all[4].status == Status::crash);
    CHECK(file.all[4].message == "RuntimeFailedConfig");
    CHECK(file.all[4].settings == Settings{{"a", integer(5)}, {"type", 0.5}});
}

TEST_CASE("a cache cut off at any byte gives its whole rows and reports the cut") {
    const std::string without_size = R"({"device_name": "", "tune_params_keys": ["a", "type"],
"cache": {)";
    for (const std::string& header : {cache_header, without_size}) {
        const std::string whole = header + cache_entries + "}\n}";
        const std::size_t recognisable = whole.find(',');
        for (std::size_t size = 1; size < whole.size(); ++size) {
            CAPTURE(size);
            const std::string text = whole.substr(0, size);
            if (size < recognisable) {
                CHECK_REFUSED(import_text(text), "cut off");
                continue;
            }
            const Imported file = import_text(text);
            CHECK(file.rows == std::min<std::int64_t>(5, std::ranges::count(text, '}')));
            CHECK(file.warns("cut off"));
        }
    }
    CHECK(import_text(cache_header + cache_entries + ",\n}}").warnings.empty());
}

TEST_CASE("values may straddle any two reads") {
    const std::string padded = cache_header + std::string(5000, ' ') + cache_entries + "}}";
    const Imported file = import_text(padded, 1);
    REQUIRE(file.rows == 5);
    CHECK(file.all[1].settings == import_text(cache).all[1].settings);
    CHECK(file.all[0].time_ns == 1.5e6);
    CHECK(import_text("\xEF\xBB\xBF" + cache, 1).rows == 5);
}

TEST_CASE("a time that is not above 0 leaves its row out, and the first few are named") {
    std::string text = cache_header;
    for (const std::string time : {"0.000", "-1", "NaN", "Infinity", "null", "1e999", "1e305"}) {
        text += R"("1,int": {"time": )" + time + "},\n";
    }
    const Imported file = import_text(text + R"("2,int": {"time": 1, "times": [0, 1, NaN]}}})");
    REQUIRE(file.rows == 1);
    CHECK(file.all[0].samples_ns == std::vector{1e6});
    CHECK(file.warnings.size() == 7);
    CHECK(file.warns("f: line 4 (row 2): the time is -1 ms"));
    CHECK(file.warns("7 rows are left out"));
    CHECK(file.warns("line 10 (row 8): samples"));
    CHECK(import_text(cache_header + R"("1,a,b": {"time": 1}}})").warns("every parameter"));
}

TEST_CASE("a header may follow the rows") {
    const Imported sorted = import_text(
        R"({"cache": {"1": {"a": 1, "time": 1}}, "device_name": "D", "kernel_name": "k",
            "problem_size": 100, "tune_params_keys": ["a"]})");
    CHECK(sorted.all.at(0).platform == "D");
    CHECK(to_text(sorted.all.at(0).problem) == "x=100");

    const std::string rows = repeated(t4_result("correct", "3"), 15000, ",\n");
    const Imported large =
        import_text(R"({"results": [)" + rows + ",\n" + t4_result("correct", "0") +
                    R"(], "metadata": {"timeunit": "microseconds"}})");
    CHECK(large.rows == 15000);
    CHECK(large.all.front().time_ns == 3e3);
    CHECK(large.warns("line 15001 (row 15001)"));
}

TEST_CASE("rows arrive before the file has been read, and the caller's faults pass through") {
    const std::string endless = t4_result("correct", "3") + ",";
    std::string pending = R"({"metadata": {"timeunit": "ms"}, "results": [)";
    const auto source = [&](char* buffer, std::size_t size) {
        pending += pending.empty() ? endless : "";
        const std::size_t count = pending.copy(buffer, size);
        pending.erase(0, count);
        return count;
    };
    CHECK_THROWS_WITH_AS(
        exchange::read_results(source, "f",
                               [](const exchange::ResultRow&) { throw InputError("no"); }),
        "no", InputError);
}

TEST_CASE("T4 keeps the stated time, its unit and the kind of failure") {
    const Imported file = import_text(t4_file(join(
        {t4_result("correct", "5"), t4_result("correct", "5", "s"),
         t4_result("runtime", R"("RuntimeFailedConfig")"), t4_result("constraints", "1e20")})));
    CHECK(file.format == "t4");
    REQUIRE(file.rows == 4);
    CHECK(file.all[0].kernel.empty());
    CHECK(file.all[0].time_ns == 5e6);
    CHECK(file.all[0].samples_ns == std::vector{2e6, 4e6});
    CHECK(file.all[1].time_ns == 5e9);
    CHECK(file.all[2].status == Status::crash);
    CHECK(file.all[2].message == "RuntimeFailedConfig");
    CHECK(file.all[3].status == Status::unsupported);
    CHECK(file.all[3].time_ns == 0);
    const std::string without_unit = R"({"results": [)" + t4_result("correct", "5") + "]}";
    CHECK_REFUSED(import_text(without_unit), "--column time=time_ms");
    CHECK(import_with(without_unit, "time=time_us").all.at(0).time_ns == 5e3);
    CHECK_REFUSED(import_text(t4_file(t4_result("fine", "5"))),
                  "f: line 1 (row 1): \"invalidity\"");
    CHECK_REFUSED(import_text(t4_file(t4_result("correct", "5", "J"))), "unknown time unit");
    CHECK_REFUSED(import_text(R"({"results": [)" + t4_result("correct", "5")), "cut off");
}

TEST_CASE("T4 names its device and its objective, and may quote its numbers") {
    const auto file = [](const std::string& objectives, const std::string& measurements) {
        return R"({"metadata": {"timeunit": "us", "device": "D", "compute_api": "CUDA"}, "results":
            [{"configuration": {"a": "32", "b": "0.500000", "n": 7}, "invalidity": "correct",
              "times": {"runtimes": [4, 2, 3]}, "objectives": [)" +
               objectives + R"(], "measurements": [)" + measurements + "]}]}";
    };
    const std::string both = R"({"name": "time", "value": 5}, {"name": "GB/s", "value": 8})";
    const exchange::ResultRow row = import_text(file(R"("GB/s")", both)).all.at(0);
    CHECK(row.platform == "D");
    CHECK(row.backend == Backend::cuda);
    CHECK(row.settings == Settings{{"a", integer(32)}, {"b", 0.5}, {"n", integer(7)}});
    CHECK(row.time_ns == 5e3);
    CHECK(row.cost() == 0.125);
    CHECK(import_text(file("", "")).all.at(0).time_ns == 3e3);

    const std::string several = file(R"("time", "GB/s")", both);
    CHECK_REFUSED(import_text(several), "several objectives");
    const exchange::ResultRow chosen =
        import_with(several, "time=lowest,n=size,b=ignore").all.at(0);
    CHECK(chosen.cost() == 5e3);
    CHECK(chosen.settings == Settings{{"a", integer(32)}});
    CHECK(to_text(chosen.problem) == "n=7");
    CHECK_REFUSED(import_with(several, "time=lowest,c=ignore"), R"("c" cannot be ignore)");
}

TEST_CASE("wisdom is ranked by its objective") {
    const Imported file = import_text(R"({"tunable_parameters": ["a"], "objective": "energy"}
{"config": [1], "energy": 2})");
    CHECK(file.all.at(0).objective == exchange::ResultObjective{"energy", false});
    CHECK(file.all.at(0).cost() == 2);
}

TEST_CASE("KTT results are in the unit of their metadata") {
    const std::string results = R"("Results": [
        {"KernelName": "k", "Status": "Ok", "TotalDuration": 2.5, "Configuration": [
            {"Name": "a", "Value": 4, "ValueType": "UnsignedInt"},
            {"Name": "b", "Value": 1, "ValueType": "Double"}]},
        {"KernelName": "k", "Status": "ValidationFailed", "TotalDuration": 1, "Configuration": []}])";
    const Imported file = import_text("{" + results + R"(, "Metadata": {"ComputeApi": "OpenCL",
        "Device": "D", "TimeUnit": "Microseconds", "Timestamp": "1970-01-01 00:00:01 UTC"}})");
    CHECK(file.format == "ktt");
    REQUIRE(file.rows == 2);
    CHECK(file.all[0].platform == "D");
    CHECK(file.all[0].backend == Backend::opencl);
    CHECK(file.all[0].settings == Settings{{"a", integer(4)}, {"b", 1.0}});
    CHECK(file.all[0].time_ns == 2500);
    CHECK(file.all[0].measured_at_ms == 1000);
    CHECK(file.all[1].status == Status::wrong_result);
    CHECK(file.all[1].message == "ValidationFailed");
    CHECK_REFUSED(import_text("{" + results + "}"), "TimeUnit");
}

TEST_CASE("CLBlast kernels, precisions and architectures are kept apart") {
    const Imported file = import_text(R"({"precision": "32", "arg_m": "8", "arg_alpha": "2.00",
        "clblast_device_name": "D", "clblast_device_architecture": "v2", "results": [
        {"kernel": "Fast", "time": 0.5, "parameters": {"W": 1}},
        {"kernel": "Fast", "time": 0.000, "parameters": {"W": 2}},
        {"kernel": "Slow", "time": 1, "parameters": {"W": 1, "PRECISION": 64}}],
        "arg_n": "4", "kernel_family": "copy"})");
    CHECK(file.format == "clblast");
    REQUIRE(file.rows == 2);
    CHECK(file.all[0].kernel == "Fast_32");
    CHECK(file.all[1].kernel == "Slow_64");
    CHECK(file.all[0].platform == "D (v2)");
    CHECK(to_text(file.all[0].problem) == "m=8,n=4");
    CHECK(file.all[0].time_ns == 5e5);
    CHECK(file.warns("line 4 (row 2): the time is 0 ms"));
}

TEST_CASE("each wisdom record has its own device and size") {
    const Imported file = import_text(R"({"tunable_parameters": ["a", "b"], "key": "k"}
{"config": [1, "x"], "problem_size": [10], "time": 2, "environment": {"device_name": "D"}}

# a comment
{"config": [1], "time": 2}
{"config": [1, "x"], "ti
{"config": [2, true], "problem_size": [1, 2, 3], "time": 4})");
    CHECK(file.format == "wisdom");
    REQUIRE(file.rows == 2);
    CHECK(file.all[0].kernel == "k");
    CHECK(file.all[0].platform == "D");
    CHECK(file.all[1].platform.empty());
    CHECK(file.all[1].settings == Settings{{"a", integer(2)}, {"b", true}});
    CHECK(to_text(file.all[1].problem) == "x=1,y=2,z=3");
    CHECK(file.warns("line 5 (row 2): \"config\""));
    CHECK(file.warns("line 6 (row 3)"));
}

TEST_CASE("gzip is unpacked, joined files too, and damage is found") {
    const std::string packed = gzipped(cache);
    CHECK(import_text(packed, 1).rows == 5);
    CHECK(import_text(gzipped(cache_header) + gzipped(cache_entries + "}}")).rows == 5);
    CHECK(import_text(packed.substr(0, packed.size() - 30)).warns("gzip data is cut off"));
    std::string table = gzipped("a,time_ms\n1,2\n");
    CHECK(import_text(table).rows == 1);
    CHECK_REFUSED(import_text(table.substr(0, table.size() - 2)), "f: the gzip data is cut off");
    table[table.size() - 6] ^= 1;
    CHECK_REFUSED(import_text(table), "f: the gzip data is damaged");
}

TEST_CASE("what is not a results file is refused with the reason") {
    CHECK_REFUSED(import_text(""), "f: the file is empty");
    CHECK_REFUSED(import_text("\xFD\x37zXZ"), "unpack it first");
    CHECK_REFUSED(import_text(R"({"ConfigurationSpace": {}})"), "T1");
    CHECK_REFUSED(import_text(R"({"name": "blur"})"), "no \"results\"");
    CHECK_REFUSED(import_text(R"({"results": [1]})"), "not a T4 result");
    CHECK_REFUSED(import_text("[1]"), "JSON list");
    CHECK_REFUSED(import_text("// runs\n" + cache), "no comments");
    CHECK_REFUSED(import_text("<?xml?>"), "XML");
    CHECK_REFUSED(import_text(cache + cache), "expected the end of the file");
    CHECK_REFUSED(import_text(cache_header + R"("1": {"time": 1.2.3}}})"), "f: line 3: 1.2.3");
    CHECK_REFUSED(import_text(cache_header + R"("1": {"a": 1 "b": 2}}})"), "expected ',' or '}'");
}

TEST_CASE("sizes and nesting past the limits are refused") {
    const std::string vast(5 << 20, '1');
    CHECK_REFUSED(import_text(cache_header + R"("1": )" + std::string(100, '[')), "nested deeper");
    CHECK_REFUSED(import_text(cache_header + '"' + vast), "limit of 4 MiB");
    CHECK_REFUSED(import_text(cache_header + R"("1": )" + vast), "limit of 4 MiB");
    CHECK_REFUSED(import_text("{\"tunable_parameters\": []}\n" + vast), "limit of 4 MiB");
    const std::string spaces = gzipped(std::string(1 << 20, ' '));
    CHECK_REFUSED(import_text(gzipped(cache_header) + repeated(spaces, 1000)), "expands more");
}

TEST_CASE("the public sample files are read" * doctest::skip(!exists(public_data))) {
    const std::map<std::string, std::int64_t> rows{
        {"kernel_tuner/test_cache_file.json", 15},
        {"kernel_tuner/synthetic_fp32_cache_NVIDIA_RTX_A4000.json", 10},
        {"kernel_tuner/open_cache_with_comma.json", 2},
        {"kernel_tuner/open_cache_no_comma.json", 2},
        {"kernel_tuner/open_cache_looks_like_closed.json", 2},
        {"ktt/SimulationInput.json", 4},
        {"clblast/Adreno_730/clblast_copy_32.json", 144},
        {"kernel_launcher/example_kernel.wisdom", 5},
        {"kernel_launcher/vector_add.wisdom", 12}};
    for (const auto& expected : rows) {
        CAPTURE(expected.first);
        CHECK(import_text(read_file(public_data / expected.first)).rows == expected.second);
    }
}
