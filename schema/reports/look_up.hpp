// Questions about the settings to use, and their answers.
#pragma once

#include "schema/reports/reports.hpp"
#include "schema/settings_file.hpp"

namespace crosstune::inline schema {

/// The most that a device has of each resource that a `Need` can name.
using ResourceLimits = std::map<std::string, std::int64_t>;

/// Where an answer comes from, and how far to trust it.
struct Provenance {
    /// Where the settings were measured.
    std::vector<std::string> from_platforms;
    std::optional<Problem> from_problem;
    /// Shares of the best's performance; nothing if no trial could tell.
    std::optional<double> expected_loss;
    std::optional<double> worst_loss;
    std::int64_t trials = 0;
    bool platform_known = true;
    /// Settings that the portable library applies, and so are not macros.
    std::vector<std::string> library_settings;
    std::optional<std::string> note;
};

/// What a settings file answers.
struct Choice : Provenance {
    std::string kernel;
    std::string version;
    std::string platform;
    /// Nothing if there are no settings to give; `note` then says why.
    std::optional<Match> match;
    Settings settings;
    /// Of the oldest result that it rests on.
    std::optional<std::string> measured_at;
    /// The position among the variants that were asked about.
    std::optional<std::int64_t> variant;
};

/// The lines that build and run a program, with settings in place of the placeholders.
struct FilledLines {
    std::map<std::string, std::string> environment;
    std::vector<std::vector<std::string>> build;
    std::vector<std::string> run;
};

/// What the server answers. Times are given only for an exact match.
struct LookUpReport : BestReport, Provenance {
    /// Of a `command` kernel.
    std::optional<FilledLines> command;
};

/// The parameters of `GET /v1/best`.
struct LookUpRequest {
    std::string kernel;
    std::string platform;
    Problem problem;
    /// These two describe a platform that the server does not know.
    std::optional<Backend> backend;
    std::string device;
    ResourceLimits limits;
    /// The text of a kernel.json, whose space takes the place of the submitted one.
    std::string manifest;
    /// If set, the answer is what takes the least energy within this share of the fastest's time.
    std::optional<double> within;
};

struct LookUpBatch {
    std::vector<LookUpRequest> questions;
};

struct LookUpResult {
    std::optional<LookUpReport> best;
    std::optional<ErrorReport> error;
};

struct LookUpResults {
    std::vector<LookUpResult> answers;
};

/// A look-up in an application that had no exact answer.
struct Miss {
    /// `NAME` or `NAME@HASH`.
    std::string kernel;
    Problem problem;
    PlatformDescription platform;
};

/// Throws InputError.
void check_miss(const Miss& miss);

struct MissBatch {
    std::vector<Miss> misses;
};

inline constexpr std::size_t max_batch_items = 1000;

/// Misses that still have no exact answer.
struct OpenMiss {
    std::string kernel;
    /// Empty if the kernel was never swept.
    std::string version;
    /// A later version has been submitted.
    bool superseded = false;
    Problem problem;
    std::string platform;
    bool platform_known = true;
    std::int64_t reports = 0;
    std::string reported_at;
};

struct OpenMisses {
    std::vector<OpenMiss> misses;
};

/// The `detail` of an `ErrorReport`, for programs that link no more JSON than a client needs.
std::string detail_of_error(std::string_view problem_document);

} // namespace crosstune::inline schema
