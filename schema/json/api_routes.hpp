// What the OpenAPI document says of each route. The server refuses a query key that is not here.
#pragma once

#include "schema/json/report_fields.hpp"

namespace crosstune::inline schema {

struct QueryKey {
    std::string_view name;
    std::string_view description;
    /// Empty for a string.
    std::string_view schema;
    bool is_required = false;

    bool operator==(const QueryKey&) const = default;
};

constexpr QueryKey required_key(std::string_view name, std::string_view description = {}) {
    return {.name = name, .description = description, .is_required = true};
}

struct Answer {
    const Mapping* type = nullptr;
    int status = 200;
    const char* media_type = "application/json";
};

inline constexpr Answer no_content{nullptr, 204};

template <class Report>
constexpr Answer json_answer(int status = 200) {
    return {&mapping_of<Report>, status};
}

template <class Report>
constexpr Answer event_stream() {
    return {&mapping_of<Report>, 200, "text/event-stream"};
}

constexpr Answer text_answer(const char* media_type) {
    return {&mapping_of<std::string>, 200, media_type};
}

struct ApiRoute {
    /// The method and the path.
    std::string_view name;
    const char* summary;
    Answer answer;
    /// Those after the last have no name.
    QueryKey query[12]; // NOLINT(modernize-avoid-c-arrays): std::array would double the braces
    const Mapping* body = nullptr;
    /// JSON that is merged into the operation, for what the fields above cannot say.
    const char* additions = "{}";
};

inline constexpr QueryKey kernel_key = required_key("kernel", "NAME or NAME@HASH");
inline constexpr QueryKey manifest_key{
    "manifest",
    "The text of a kernel.json of this version, whose space takes the place of the submitted one"};
inline constexpr QueryKey problem_key{"problem", "Sizes such as nx=256,ny=256"};
inline constexpr QueryKey platforms_key{"platforms", "With commas between; default all"};
inline constexpr QueryKey where_key{
    "where", R"(Limits on parameters, as JSON: {"a":{"values":[1,2]},"b":{"low":8,"high":64}})"};
inline constexpr QueryKey status_key{"status", "With commas between; default all"};
inline constexpr QueryKey figure_key{"format", "svg for a figure", R"({"enum": ["json", "svg"]})"};
inline constexpr std::array shared_query_keys{kernel_key, manifest_key, problem_key, platforms_key,
                                              where_key,  status_key,   figure_key};
inline constexpr const char* or_figure =
    R"({"responses": {"200": {"content": {"image/svg+xml": {"schema": {"type": "string"}}}}}})";

inline constexpr auto api_routes = std::to_array<ApiRoute>({
    {"GET /", "The dashboard", text_answer("text/html")},
    {"GET /assets/{id}", "A file of the dashboard", text_answer("*/*")},
    {"GET /healthz", "Whether the database can be read", json_answer<HealthReport>()},
    {"GET /metrics", "Prometheus metrics", text_answer("text/plain")},
    {"GET /v1/advice",
     "Keep, switch or retune, for each move",
     json_answer<AdviceReport>(),
     {kernel_key,
      manifest_key,
      platforms_key,
      required_key("from", "A platform"),
      {"to", "With commas between; default all others"},
      problem_key,
      {"threshold", "Default 0.9"}}},
    {"POST /v1/agents",
     "For agents: offer platforms",
     json_answer<Welcome>(),
     {},
     &mapping_of<Hello>},
    {"GET /v1/agents", "The agents that are connected", json_answer<AgentsReport>()},
    {"DELETE /v1/agents/{id}", "For agents: sign off", no_content},
    {"POST /v1/agents/{id}/heartbeat",
     "For agents: renew leases",
     json_answer<HeartbeatReply>(),
     {},
     &mapping_of<Heartbeat>},
    {"POST /v1/agents/{id}/lease",
     "For agents: wait for a job; 204 if none came",
     json_answer<Job>(),
     {},
     &mapping_of<LeaseRequest>,
     R"({"responses": {"204": {"description": "No job came"}}})"},
    {"POST /v1/aliases",
     "Give a platform another name",
     no_content,
     {required_key("alias", "The other spelling"), required_key("platform", "The name to keep")}},
    {"DELETE /v1/aliases",
     "Make what was imported under an alias a platform of that name again",
     no_content,
     {required_key("alias")}},
    {"GET /v1/audit",
     "For admins: who did what, newest first",
     json_answer<AuditReport>(),
     {{"who", "Only this name's entries"},
      {"before", "An entry's id", R"({"type": "integer"})"},
      {"limit", "", R"({"type": "integer", "minimum": 1, "maximum": 10000, "default": 50})"}}},
    {"POST /v1/backups", "For admins: write a checked copy into FILE.backups",
     json_answer<BackupReport>()},
    {"POST /v1/batches", "For agents: store results", no_content, {}, &mapping_of<Batch>},
    {"GET /v1/best",
     "The best settings on a platform, or what to fall back on",
     json_answer<LookUpReport>(),
     {kernel_key,
      manifest_key,
      required_key("platform", "A platform's full name or alias; it need not be known"),
      problem_key,
      {"backend", "Of an unknown platform"},
      {"device", "Of an unknown platform"},
      {"limits", "The device's, such as threads=256,shared_bytes=49152"},
      {"within", "Such as 5%: the settings with the least energy within that of the fastest"}}},
    {"GET /v1/bundles/{id}", "For agents: a kernel's files", json_answer<Bundle>()},
    {"GET /v1/efficiency",
     "Application or architectural efficiency",
     json_answer<EfficiencyReport>(),
     {required_key("application", "Or one of its kernels"),
      problem_key,
      platforms_key,
      {"baseline", "best, known, roofline, peak, or implementations"},
      {"implementations", "With commas between"},
      {"work", "bytes=N,fp32=N"},
      {"peaks", "DEVICE:bandwidth=200,fp64=900, with ; between"}}},
    {"GET /v1/events",
     "A `revision` event now and at each change; the schema is that of an event's data",
     event_stream<Revision>()},
    {"GET /v1/explain",
     "Which parameters matter on each platform",
     json_answer<ExplanationReport>(),
     {kernel_key, manifest_key, problem_key, platforms_key, where_key, figure_key},
     nullptr,
     or_figure},
    {"GET /v1/export",
     "A kernel's results as a file",
     text_answer("text/csv"),
     {{"kernel", "NAME or NAME@HASH; only launches can do without, and then has all applications"},
      manifest_key,
      required_key("format", "settings, header, launches, t4, csv or p3"),
      {"variants", "For settings and header: a JSON list of the compile-time settings to keep to"},
      {"threshold", "For header: the efficiency that its variants reach everywhere; default 0.9",
       R"({"type": "number"})"},
      problem_key,
      platforms_key,
      where_key,
      status_key},
     nullptr,
     R"({"responses": {"200": {"content": {"application/json": {"schema": {"type": "object"}},
                                         "text/plain": {"schema": {"type": "string"}}}}}})"},
    {"GET /v1/heatmap",
     "The fastest point for each pair of values of two parameters",
     json_answer<HeatMap>(),
     {kernel_key, manifest_key, problem_key, platforms_key, where_key,
      required_key("x", "A parameter"), required_key("y", "A parameter")}},
    {"GET /v1/history",
     "The bests of a kernel's latest 100 versions",
     json_answer<HistoryReport>(),
     {kernel_key, problem_key, platforms_key}},
    {"POST /v1/import-withdrawals",
     "Set the results of an import or a merge aside: your own, or as an admin any",
     json_answer<Withdrawal>(),
     {},
     &mapping_of<ImportWithdrawRequest>},
    {"POST /v1/imports",
     "Import one results file or crosstune database, whole or not at all",
     json_answer<ImportedFile>(),
     {{"file", "Its name, kept as the origin"},
      {"kernel", "In place of the file's"},
      {"platform", "In place of the file's"},
      {"application", "That the kernel implements"},
      {"class", "cpu or gpu"},
      {"column", "What columns hold, as HEADING=ROLE with commas between them"},
      problem_key},
     nullptr,
     R"({"requestBody": {"required": true, "content": {"application/octet-stream": {}}}})"},
    {"GET /v1/integrity", "For admins: check the whole database", json_answer<IntegrityReport>()},
    {"GET /v1/job-file",
     "Pending jobs, for a node with no route to the server",
     json_answer<JobFile>(),
     {{"label", "Of a kind of node"}, platforms_key}},
    {"POST /v1/job-file",
     "For admins: start sweeps for those of another database's jobs that an agent here can run",
     json_answer<TakenJobs>(),
     {},
     &mapping_of<JobFile>},
    {"GET /v1/kernels", "Stored kernels and the suite", json_answer<KernelsReport>()},
    {"POST /v1/look-ups",
     "Up to 1000 look-ups at once. It only reads, and is open as reads are",
     json_answer<LookUpResults>(),
     {},
     &mapping_of<LookUpBatch>,
     R"({"responses": {"200": {"description": "An answer for each question, in order"}}})"},
    {"GET /v1/matrix",
     "What each platform loses with another's best",
     json_answer<MatrixReport>(),
     {{"kernel", "NAME or NAME@HASH"},
      manifest_key,
      {"kernels", "suite or all, in place of kernel"},
      problem_key,
      platforms_key,
      figure_key},
     nullptr,
     or_figure},
    {"GET /v1/measurements",
     "A page of measurements",
     json_answer<MeasurementPage>(),
     {kernel_key,
      manifest_key,
      problem_key,
      platforms_key,
      status_key,
      where_key,
      {"settings", R"(Values that the settings must have, as JSON: {"tile":16})"},
      {"order", "Default oldest; time is fastest first",
       R"({"enum": ["oldest", "newest", "time"]})"},
      {"limit", "Default 100", R"({"type": "integer", "minimum": 1, "maximum": 1000})"},
      {"skip", "How many to pass over", R"({"type": "integer", "minimum": 0})"},
      {"after", "The next of the page before", R"({"type": "integer"})"}}},
    {"GET /v1/misses",
     "What applications asked for and has not been tuned, the most reported first",
     json_answer<OpenMisses>()},
    {"POST /v1/misses",
     "Report up to 1000 look-ups that had no exact answer",
     no_content,
     {},
     &mapping_of<MissBatch>},
    {"GET /v1/node-kinds/{id}",
     "The work of the agents with this label, over all the sweeps that name it",
     json_answer<NodeKindReport>()},
    {"POST /v1/node-kinds/{id}",
     "For whoever starts those agents: say how that stands, or with an error that none will come",
     json_answer<NodeKindReport>(),
     {},
     &mapping_of<NodeKindNote>},
    {"GET /v1/openapi.json",
     "This document",
     {},
     {},
     nullptr,
     R"({"responses": {"200": {"content": {"application/json": {"schema": {"type": "object"}}}}}})"},
    {"GET /v1/platforms", "Platforms that agents have offered", json_answer<PlatformsReport>()},
    {"GET /v1/portable",
     "Settings for several platforms at once",
     json_answer<PortableReport>(),
     {kernel_key,
      manifest_key,
      problem_key,
      platforms_key,
      {"threshold", "Default 0.9"},
      figure_key},
     nullptr,
     or_figure},
    {"POST /v1/profiles",
     "Start a sweep that times some settings and counts what they do",
     json_answer<SweepReport>(202),
     {},
     &mapping_of<ProfileRequest>},
    {"GET /v1/profiles/{id}", "What such a sweep has counted", json_answer<ProfileReport>()},
    {"POST /v1/prunings",
     "For admins: remove old measurements; repeat with `after` while `next` is set",
     json_answer<PruneReport>(),
     {},
     &mapping_of<PruneRequest>},
    {"GET /v1/queue", "Open jobs: those leased, then the oldest, 500 at most",
     json_answer<QueueReport>()},
    {"GET /v1/rates", "Each kernel's declared work and best time, on each platform",
     json_answer<RatesReport>()},
    {"GET /v1/roofline",
     "Measured bytes and operations a second, by device",
     json_answer<RooflineReport>(),
     {{"device", "Default all"}, figure_key},
     nullptr,
     or_figure},
    {"POST /v1/rounds",
     "Run given settings next to platforms' bests",
     json_answer<SweepReport>(202),
     {},
     &mapping_of<MeasureRequest>},
    {"GET /v1/status", "Agents, and open and recent sweeps", json_answer<StatusReport>()},
    {"GET /v1/summary",
     "Each platform's best, distribution, progress, failures and a sample of its points",
     json_answer<SummaryReport>(),
     {kernel_key, manifest_key, problem_key, platforms_key, where_key}},
    {"POST /v1/sweeps",
     "Start a sweep",
     json_answer<SweepReport>(202),
     {},
     &mapping_of<SweepRequest>},
    {"GET /v1/sweeps",
     "The latest sweeps and all open ones, newest first",
     json_answer<SweepsReport>(),
     {{"limit", "Default 10", R"({"type": "integer", "minimum": 1, "maximum": 1000})"}}},
    {"GET /v1/sweeps/{id}", "How a sweep stands", json_answer<SweepReport>()},
    {"POST /v1/sweeps/{id}/cancel", "Cancel a sweep", json_answer<SweepReport>()},
    {"GET /v1/sweeps/{id}/events",
     "A `progress` event now and at each change, then one `end`; the schema is that of an event's "
     "data",
     event_stream<SweepReport>()},
    {"GET /v1/tokens", "For admins: the valid tokens", json_answer<TokensReport>()},
    {"POST /v1/tokens",
     "For admins: make a token, which is shown this once",
     json_answer<NewToken>(201),
     {},
     &mapping_of<TokenRequest>},
    {"DELETE /v1/tokens/{id}", "For admins: revoke a token, and queue its agents' jobs again",
     json_answer<TokenEntry>()},
    {"GET /v1/withdrawals", "The withdrawals, and the imports that are not withdrawn",
     json_answer<WithdrawalsReport>()},
    {"POST /v1/withdrawals",
     "For admins: set a node's results aside",
     json_answer<Withdrawal>(),
     {},
     &mapping_of<WithdrawRequest>},
    {"DELETE /v1/withdrawals/{id}", "For admins: put withdrawn results back",
     json_answer<Withdrawal>()},
});

} // namespace crosstune::inline schema
