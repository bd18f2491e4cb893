#include "schema/json/json.hpp"
#include "schema/json/report_fields.hpp"

#include <openssl/evp.h>

namespace crosstune::inline schema {
namespace {

std::string to_base64(const std::string& bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                    reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
    return text;
}

std::string from_base64(std::string text, const std::string& path) {
    // Most encoders wrap their lines.
    std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' ' || c == '\t'; });
    std::string bytes(text.size() / 4 * 3 + 3, '\0');
    const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                     reinterpret_cast<const unsigned char*>(text.data()),
                                     static_cast<int>(text.size()));
    const int padding = text.ends_with("==") ? 2 : text.ends_with("=") ? 1 : 0;
    if (size < padding || text.find('=') < text.size() - padding) {
        throw InputError("files: " + path + ": the content is not base64");
    }
    bytes.resize(size - padding);
    return bytes;
}

} // namespace

void write_count(const Mapping& /*mapping*/, const void* from, std::string& text) {
    const auto& count = *static_cast<const SettingsCount*>(from);
    text += dump_json(count.is_exact() ? Json(static_cast<std::int64_t>(count.value))
                                       : Json(std::min(count.value, 1e308)));
}

void read_count(const Mapping& /*mapping*/, const Json& json, void* to) {
    double& value = static_cast<SettingsCount*>(to)->value;
    mapping_of<double>.read(mapping_of<double>, json, &value);
    value = std::max(value, 0.0);
}

void write_bundle(const Mapping& mapping, const void* from, std::string& text) {
    const auto& bundle = *static_cast<const Bundle*>(from);
    Bundle encoded{.manifest = bundle.manifest};
    for (const auto& [path, bytes] : bundle.files) {
        encoded.files[path] = to_base64(bytes);
    }
    write_fields(mapping, &encoded, text);
}

void read_bundle(const Mapping& mapping, const Json& json, void* to) {
    read_fields(mapping, json, to);
    for (auto& [path, content] : static_cast<Bundle*>(to)->files) {
        content = from_base64(std::move(content), path);
    }
}

void read_job_file(const Mapping& mapping, const Json& json, void* to) {
    int format = 0;
    read_member(mapping_of<int>, json, "crosstune_jobs", &format);
    if (format < 1) {
        throw InputError("not a job file; `crosstune carry` writes one");
    }
    if (format > job_file_format) {
        throw InputError("the jobs have format " + std::to_string(format) +
                         ", from a newer crosstune; run the same release on both sides");
    }
    read_fields(mapping, json, to);
}

void write_portability_score(const Mapping& mapping, const void* from, std::string& text) {
    std::string own;
    write_fields(mapping, from, own);
    Json json = Json::parse(own);
    Json matrix = Json::parse(encode(static_cast<const PortabilityScore*>(from)->matrix));
    for (const char* key : {"kernel", "version", "problem", "bests", "best_time_ns", "by_kernel"}) {
        matrix.erase(key);
    }
    json.update(matrix);
    text += dump_json(json);
}

void read_portability_score(const Mapping& mapping, const Json& json, void* to) {
    read_fields(mapping, json, to);
    Json matrix = json;
    matrix.erase("problem");
    read_fields(mapping_of<MatrixReport>, matrix, &static_cast<PortabilityScore*>(to)->matrix);
}

CROSSTUNE_WIRE(Settings)
CROSSTUNE_WIRE(RunContext)
CROSSTUNE_WIRE(Metrics)
CROSSTUNE_WIRE(std::vector<std::string>)
CROSSTUNE_WIRE(Platform)
CROSSTUNE_WIRE(Bundle)
CROSSTUNE_WIRE(SearchOptions)
CROSSTUNE_WIRE(SweepRequest)
CROSSTUNE_WIRE(Progress)
CROSSTUNE_WIRE(ApplicationReport)
CROSSTUNE_WIRE(CompareReport)
CROSSTUNE_WIRE(SizeRange)
CROSSTUNE_WIRE(SweepReport)
CROSSTUNE_WIRE(ProfileRequest)
CROSSTUNE_WIRE(ProfileReport)
CROSSTUNE_WIRE(Greeting)
CROSSTUNE_WIRE(Hello)
CROSSTUNE_WIRE(Welcome)
CROSSTUNE_WIRE(LeaseRequest)
CROSSTUNE_WIRE(Share)
CROSSTUNE_WIRE(Job)
CROSSTUNE_WIRE(Heartbeat)
CROSSTUNE_WIRE(HeartbeatReply)
CROSSTUNE_WIRE(Batch)
CROSSTUNE_WIRE(NodeKindNote)
CROSSTUNE_WIRE(NodeKindReport)
CROSSTUNE_WIRE(JobFile)
CROSSTUNE_WIRE(TakenJobs)
CROSSTUNE_WIRE(BestReport)
CROSSTUNE_WIRE(LookUpReport)
CROSSTUNE_WIRE(LookUpBatch)
CROSSTUNE_WIRE(LookUpResults)
CROSSTUNE_WIRE(OpenMisses)
CROSSTUNE_WIRE(MatrixReport)
CROSSTUNE_WIRE(KernelsReport)
CROSSTUNE_WIRE(PlatformsReport)
CROSSTUNE_WIRE(StatusReport)
CROSSTUNE_WIRE(ErrorReport)
CROSSTUNE_WIRE(AdviceReport)
CROSSTUNE_WIRE(PortableReport)
CROSSTUNE_WIRE(MeasureRequest)
CROSSTUNE_WIRE(ExplanationReport)
CROSSTUNE_WIRE(MeasurementPage)
CROSSTUNE_WIRE(ParameterLimits)
CROSSTUNE_WIRE(SummaryReport)
CROSSTUNE_WIRE(HeatMap)
CROSSTUNE_WIRE(HistoryReport)
CROSSTUNE_WIRE(RatesReport)
CROSSTUNE_WIRE(AgentsReport)
CROSSTUNE_WIRE(QueueReport)
CROSSTUNE_WIRE(Revision)
CROSSTUNE_WIRE(ImportedFile)
CROSSTUNE_WIRE(ImportReport)
CROSSTUNE_WIRE(ScoreReport)
CROSSTUNE_WIRE(RooflineReport)
CROSSTUNE_WIRE(EfficiencyReport)
CROSSTUNE_WIRE(PortabilityReport)
CROSSTUNE_WIRE(TokenRequest)
CROSSTUNE_WIRE(TokenEntry)
CROSSTUNE_WIRE(NewToken)
CROSSTUNE_WIRE(TokensReport)
CROSSTUNE_WIRE(AuditReport)
CROSSTUNE_WIRE(BackupReport)
CROSSTUNE_WIRE(IntegrityReport)
CROSSTUNE_WIRE(PruneRequest)
CROSSTUNE_WIRE(PruneReport)
CROSSTUNE_WIRE(WithdrawRequest)
CROSSTUNE_WIRE(ImportWithdrawRequest)
CROSSTUNE_WIRE(Withdrawal)
CROSSTUNE_WIRE(WithdrawalsReport)
CROSSTUNE_WIRE(SweepsReport)
CROSSTUNE_WIRE(HealthReport)

std::string_view product_version() { return CROSSTUNE_VERSION; }

} // namespace crosstune::inline schema
