#include "schema/json/json.hpp"
#include "system/dates.hpp"
#include "tuner/exchange/detail/time_units.hpp"
#include "tuner/exchange/formats/t4.hpp"

namespace crosstune::exchange {
namespace {

/// Kernel Tuner's words, which the tools that read T4 look for in place of a time.
std::string_view failure_word(Status status) {
    switch (status) {
    case Status::compile_error: return "CompilationFailedConfig";
    case Status::unsupported: return "InvalidConfig";
    default: return "RuntimeFailedConfig";
    }
}

Json extension_of(const ResultRow& row) {
    Json own;
    own["kernel"] = row.kernel;
    own["platform"] = row.platform;
    if (row.backend) {
        own["backend"] = to_text(*row.backend);
    }
    own["problem"] = row.problem;
    own["time_ns"] = row.time_ns;
    own["samples_ns"] = row.samples_ns;
    if (!row.message.empty()) {
        own["message"] = row.message;
    }
    if (!row.unit.empty()) {
        own["unit"] = row.unit;
    }
    if (!row.objective.is_time()) {
        Json& objective = own["objective"];
        objective["name"] = row.objective.name;
        objective["best"] = row.objective.higher_is_better ? "highest" : "lowest";
        objective["value"] = row.objective_value;
    }
    return own;
}

Json result_of(const ResultRow& row) {
    const bool ok = row.status == Status::ok;
    Json result;
    if (row.measured_at_ms != 0) {
        result["timestamp"] = exact_timestamp_text(row.measured_at_ms);
    }
    Json& configuration = result["configuration"] = Json::object();
    for (const auto& [name, value] : row.settings) {
        configuration[name] = std::visit([](const auto& held) { return Json(held); }, value);
    }
    Json& samples = result["times"]["runtimes"] = Json::array();
    for (const double sample_ns : row.samples_ns) {
        samples.push_back(sample_ns / milliseconds.ns);
    }
    result["invalidity"] = t4_invalidities.at(static_cast<std::size_t>(row.status));
    result["correctness"] = ok ? 1 : 0;
    Json& measurements = result["measurements"] = Json::array();
    const auto add = [&](const std::string& name, double value, std::string_view unit) {
        Json& measurement = measurements.emplace_back();
        measurement["name"] = name;
        measurement["value"] = ok ? Json(value) : Json(failure_word(row.status));
        measurement["unit"] = unit;
    };
    if (!ok || row.time_ns > 0) {
        add("time", row.time_ns / milliseconds.ns, milliseconds.symbol);
    }
    if (!row.objective.is_time()) {
        add(row.objective.name, row.objective_value, "");
    }
    result["objectives"][0] = row.objective.is_time() ? "time" : row.objective.name;
    result[std::string(t4_extension)] = extension_of(row);
    return result;
}

class T4Writer final : public ResultWriter {
public:
    explicit T4Writer(ByteSink out) : out_(std::move(out)) {}

    void add(const ResultRow& row) override {
        out_(std::string(started_ ? "," : opening) + '\n' + dump_json(result_of(row)));
        started_ = true;
    }

    void finish() override { out_(std::string(started_ ? "" : opening) + "\n]}\n"); }

private:
    static constexpr std::string_view opening =
        R"({"schema_version":"1.0.0","metadata":{"timeunit":"milliseconds"},"results":[)";

    ByteSink out_;
    bool started_ = false;
};

} // namespace

std::unique_ptr<ResultWriter> make_t4_writer(const std::vector<std::string>& /*parameter_names*/,
                                             ByteSink out) {
    return std::make_unique<T4Writer>(std::move(out));
}

} // namespace crosstune::exchange
