// The output of CLBlast's tuners.
#include "tuner/exchange/detail/ranking.hpp"
#include "tuner/exchange/detail/result_format.hpp"

namespace crosstune::exchange {
namespace {

/// Some vendors give every model one name, and only the architecture tells them apart.
std::string platform_of(const JsonHeader& header) {
    std::string name = trim(header["clblast_device_name"].string());
    if (name.empty()) {
        name = trim(header["device"].string());
    }
    const std::string architecture = trim(header["clblast_device_architecture"].string());
    return name.empty() || architecture.empty() ? name : name + " (" + architecture + ")";
}

Problem problem_of(const JsonHeader& header) {
    constexpr std::string_view prefix = "arg_";
    Problem problem;
    for (const std::string& key : header.keys()) {
        const auto size = header[key].whole_number();
        if (size && key.starts_with(prefix) && key != "arg_alpha" && key != "arg_beta") {
            problem.emplace(key.substr(prefix.size()), *size);
        }
    }
    return problem;
}

class ClblastReader {
public:
    ClblastReader(const JsonHeader& header, RowSink& sink)
        : sink_(sink), ranking_(choose_ranking(sink, "time", milliseconds)),
          precision_(header["precision"].text()) {
        ranking_.report(sink);
        row_.platform = platform_of(header);
        row_.problem = problem_of(header);
        row_.backend = Backend::opencl;
    }

    void operator()(std::string_view /*key*/, JsonValue entry) {
        const JsonValue parameters = entry["parameters"];
        row_.kernel = entry["kernel"].string();
        if (row_.kernel.empty() || !parameters.is(JsonKind::object)) {
            sink_.refuse(R"(a CLBlast result needs a "kernel" and "parameters")");
        }
        const JsonValue own_precision = parameters["PRECISION"];
        const std::string_view precision =
            own_precision.exists() ? own_precision.text() : precision_;
        if (!precision.empty()) {
            row_.kernel.append("_").append(precision);
        }
        if (!ranking_.read(entry, row_)) {
            sink_.leave_out(ranking_.lack());
            return;
        }
        read_settings(parameters, row_.settings);
        sink_.add(row_);
    }

private:
    RowSink& sink_;
    Ranking ranking_;
    std::string precision_;
    ResultRow row_;
};

} // namespace

// It has no `header_keys`: its sizes depend on the kernel, so another may always follow.
ResultFormat clblast_format() {
    return {.name = "clblast",
            .tool = "CLBlast",
            .title = "CLBlast tuner JSON",
            .json = JsonReading{
                .rows_key = "results",
                .is_recognised =
                    [](const JsonHeader& header) { return header["kernel_family"].exists(); },
                .make_reader = reader_of<ClblastReader>}};
}

} // namespace crosstune::exchange
