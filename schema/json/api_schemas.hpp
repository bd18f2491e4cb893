// What the OpenAPI document says of types beyond their fields: names, descriptions and exceptions.
#pragma once

#include "schema/json/report_fields.hpp"

#include <algorithm>

namespace crosstune::inline schema {

/// A type with a name in the document. Generated programs use these names, so none may change. Any
/// other type is written out where it is used.
struct NamedSchema {
    const char* name;
    const Mapping* type;
    bool is_request = false;
    /// For an alias of a type that has other uses: the fields in which it has this name.
    std::array<std::string_view, 3> keys;
};

inline constexpr auto named_schemas = std::to_array<NamedSchema>({
    {"Advice", &mapping_of<AdviceReport>},
    {"Agent", &mapping_of<LiveAgent>},
    {"Alternative", &mapping_of<Alternative>},
    {"Audit", &mapping_of<AuditReport>},
    {"Best", &mapping_of<LookUpReport>},
    {"CommandLines", &mapping_of<FilledLines>},
    {"BestSummary", &mapping_of<BestSummary>},
    {"Bundle", &mapping_of<Bundle>, /*is_request=*/true},
    {"Cause", &mapping_of<Cause>},
    {"Cell", &mapping_of<Cell>},
    {"ChangedBest", &mapping_of<ChangedBest>},
    {"Column", &mapping_of<ColumnUse>},
    {"ConversionCost", &mapping_of<ConversionCost>},
    {"CoverEntry", &mapping_of<CoverEntry>},
    {"Coverage", &mapping_of<Coverage>},
    {"Efficiency", &mapping_of<EfficiencyReport>},
    {"Error", &mapping_of<ErrorReport>},
    {"Failure", &mapping_of<Failure>},
    {"FailureGroup", &mapping_of<FailureGroup>},
    {"HeatMap", &mapping_of<HeatMap>},
    {"HeatMapBand", &mapping_of<HeatMapBand>},
    {"HeatMapCell", &mapping_of<HeatMapCell>},
    {"ImplementationScore", &mapping_of<ImplementationScore>},
    {"Import", &mapping_of<ImportEntry>},
    {"ImportedFile", &mapping_of<ImportedFile>},
    {"ImportedSeries", &mapping_of<ImportedSeries>},
    {"Improvement", &mapping_of<Improvement>},
    {"Interval", &mapping_of<Interval>},
    {"Job", &mapping_of<OpenJob>},
    {"JobFile", &mapping_of<JobFile>},
    {"Kernel", &mapping_of<KernelEntry>},
    {"KernelScore", &mapping_of<KernelScore>},
    {"LookUpAnswers", &mapping_of<LookUpResults>},
    {"LookUps", &mapping_of<LookUpBatch>, /*is_request=*/true},
    {"Matrix", &mapping_of<MatrixReport>},
    {"Means", &mapping_of<Means>},
    {"Measurement", &mapping_of<MeasurementEntry>},
    {"Metrics", &mapping_of<Metrics>, false, {"metrics", "default_metrics", "counts"}},
    {"Misses", &mapping_of<MissBatch>, /*is_request=*/true},
    {"Move", &mapping_of<Move>},
    {"Node", &mapping_of<AgentEntry>},
    {"NodeKind", &mapping_of<NodeKind>},
    {"NodeKindWork", &mapping_of<NodeKindReport>},
    {"OpenMisses", &mapping_of<OpenMisses>},
    {"ParameterEffect", &mapping_of<ParameterEffect>},
    {"Platform", &mapping_of<PlatformEntry>},
    {"PlatformExplanation", &mapping_of<PlatformExplanation>},
    {"PlatformSummary", &mapping_of<PlatformSummary>},
    {"Portable", &mapping_of<PortableReport>},
    {"PortableChoice", &mapping_of<PortableChoice>},
    {"Problem", &mapping_of<Problem>, false, {"problem", "problems", "from_problem"}},
    {"Profile", &mapping_of<Profile>},
    {"ProfileRequest", &mapping_of<ProfileRequest>, /*is_request=*/true},
    {"Profiles", &mapping_of<ProfileReport>},
    {"Rate", &mapping_of<Rate>},
    {"Recheck", &mapping_of<Recheck>},
    {"Record", &mapping_of<RecordEntry>},
    {"Revision", &mapping_of<Revision>},
    {"Role", &mapping_of<TokenRole>},
    {"SampledPoint", &mapping_of<SampledPoint>},
    {"Settings", &mapping_of<Settings>},
    {"Status", &mapping_of<Status>},
    {"Sweep", &mapping_of<SweepReport>},
    {"SweepRequest", &mapping_of<SweepRequest>, /*is_request=*/true},
    {"SweepResult", &mapping_of<SweepResult>},
    {"TakenJobs", &mapping_of<TakenJobs>},
    // Of two types with one name, the later defines it.
    {"Token", &mapping_of<TokenEntry>},
    {"Token", &mapping_of<NewToken>},
    {"TokenRequest", &mapping_of<TokenRequest>, /*is_request=*/true},
    {"Tokens", &mapping_of<TokensReport>},
    {"Value", &mapping_of<Value>},
    {"ValueOutcome", &mapping_of<ValueOutcome>},
    {"Wanted", &mapping_of<Wanted>},
    {"Withdrawal", &mapping_of<Withdrawal>},
});

struct SchemaNote {
    const Mapping* type = nullptr;
    /// Empty for a note on the type itself.
    std::string_view key;
    std::string_view description;
    /// By default, all fields of an answer are required, and none of a request.
    std::optional<bool> is_required;
    /// In place of the derived schema, where the C++ type allows more than the server does.
    const char* schema = nullptr;
};

inline constexpr std::string_view date_formats =
    "2026-01-31, 2026-01-31T14:00 in UTC, or an age such as 90d";

inline constexpr auto schema_notes = std::to_array<SchemaNote>({
    {&mapping_of<AuditEntry>, "token", "The token's id"},
    {&mapping_of<AuditEntry>, "who", "A token's name, or the login of a local user"},
    {&mapping_of<Bundle>,
     "files",
     "",
     {},
     R"({"type": "object", "additionalProperties": {"type": "string", "contentEncoding": "base64"}})"},
    {&mapping_of<ConversionCost>, "",
     "What the best's layouts cost a program whose arrays are row-major"},
    {&mapping_of<ImportWithdrawRequest>, "import", "Its id, or its file's name", true},
    {&mapping_of<ImportedFile>, "id", "To withdraw it by; null if it added no row"},
    {&mapping_of<JobFile>, "crosstune_jobs", "The format"},
    {&mapping_of<JobFile>, "origin", "The identity of the database that the jobs are pending in"},
    {&mapping_of<KernelEntry>, "manifest_sha256", "Empty if the version came with several"},
    {&mapping_of<LiveAgent>, "kernels", "The only ones that it runs, if any"},
    {&mapping_of<LookUpBatch>, "questions", "", true},
    {&mapping_of<LookUpReport>, "disturbed_samples",
     "Taken while the device was busy or throttled"},
    {&mapping_of<LookUpReport>, "expected_loss", "As a share of the best's performance"},
    {&mapping_of<LookUpReport>, "from_platforms", "Where they were measured"},
    {&mapping_of<LookUpReport>, "library_settings", "Those that are no macros"},
    {&mapping_of<LookUpReport>, "node_files",
     "Up to 200 files of the node that it was built from, each with a hash of its content"},
    {&mapping_of<LookUpReport>, "stale", "A compiler, driver or library has changed since"},
    {&mapping_of<LookUpReport>, "trials", "How many trials the losses rest on"},
    {&mapping_of<LookUpReport>,
     "verified_by",
     "",
     {},
     R"({"enum": ["reference", "files", "default", "unknown"]})"},
    {&mapping_of<LookUpRequest>, "kernel", "", true},
    {&mapping_of<LookUpRequest>, "platform", "", true},
    {&mapping_of<MeasurementEntry>, "outdated",
     "What it rests on has changed, and no answer reads it"},
    {&mapping_of<Miss>, "kernel", "NAME or NAME@HASH", true},
    {&mapping_of<Miss>, "platform",
     "Its name; or its device, with any of backend, cores, compiler and compiler_major", true},
    {&mapping_of<MissBatch>, "misses", "", true},
    {&mapping_of<NewToken>, "token", "Only when it is made", false},
    {&mapping_of<NodeKind>, "error", "Why no more agents will come"},
    {&mapping_of<NodeKind>, "pending", "An agent with this label would find work"},
    {&mapping_of<NodeKindReport>, "open", "One of the sweeps is running or waiting"},
    {&mapping_of<NodeKindReport>, "pending", "An agent with this label would find work"},
    {&mapping_of<NodeKindReport>, "progress", "Changes whenever the work gets on"},
    {&mapping_of<OpenJob>, "state", "", {}, R"({"enum": ["queued", "leased"]})"},
    {&mapping_of<OpenMiss>, "superseded", "A later version has been submitted"},
    {&mapping_of<OpenMiss>, "version", "Empty if the kernel was never swept"},
    {&mapping_of<PruneRequest>, "before", date_formats, true},
    {&mapping_of<Recheck>, "checked_at", "Null while the best is stale"},
    {&mapping_of<Recheck>, "slowdown", "The later time over the earlier, if clearly longer"},
    {&mapping_of<SettingsCount>, "", "An integer below 2^53"},
    {&mapping_of<SweepReport>, "submitted_by", "A token's name, or the login of a local user"},
    {&mapping_of<SweepRequest>, "budget", "", {}, R"({"type": ["integer", "string", "null"]})"},
    {&mapping_of<SweepRequest>, "node_kinds",
     "Labels; the sweep runs on the platforms of the first agent that comes with each"},
    {&mapping_of<TakenJobs>, "left", "Jobs for platforms that have no agent here"},
    {&mapping_of<TokenRequest>, "kernels", "For submit and agent; empty for all"},
    {&mapping_of<TokenRequest>, "name",
     "A token takes over the sweeps and leases of others of its name", true},
    {&mapping_of<TokenRequest>, "role", "", true, R"({"$ref": "#/components/schemas/Role"})"},
    {&mapping_of<WithdrawRequest>, "node", "", true},
    {&mapping_of<WithdrawRequest>, "since", date_formats},
    {&mapping_of<WithdrawRequest>, "until", date_formats},
    {&mapping_of<Withdrawal>, "import", "In place of a node"},
});

static_assert(std::ranges::all_of(schema_notes,
                                  [](const SchemaNote& note) {
                                      return note.key.empty() ||
                                             std::ranges::count(note.type->fields, note.key,
                                                                &Field::name) == 1;
                                  }),
              "a note names a field that its type does not have");

} // namespace crosstune::inline schema
