// What the preloaded library reads and writes. The library is compiled with this folder alone, and
// loads into any program, so these files are lines of tab-separated fields and not JSON.
//
// Users ship the file of plans, so it is a stored format: a field may be added at the end of a
// line, and any other change raises `launches_format`.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::inline schema {

inline constexpr int launches_format = 1;

/// Names the file of plans.
inline constexpr const char* launches_variable = "CROSSTUNE_LAUNCHES";
/// During a sweep: the folder in which each process leaves its record.
inline constexpr const char* records_variable = "CROSSTUNE_RECORDS";
/// During a sweep: Kokkos is to ask for its policies' sizes.
inline constexpr const char* kokkos_variable = "CROSSTUNE_TUNE_KOKKOS";
/// After a database's name, the name of its file of plans.
inline constexpr const char* launches_ending = ".launches";

/// The programming model that a region is written in. Files hold these numbers.
enum class Model : std::uint8_t { openmp, openmp_target, openacc, kokkos, opencl };

/// The values of one launch, each 0 where the runtime is left to choose. Their positions are:
///
///   openmp          threads, the kind of schedule as omp_set_schedule takes it, chunk
///   openmp_target   teams, threads
///   openacc         gangs, workers, vector length
///   kokkos          six tile sizes, then the team size and the vector length as steps from 1 to 5
///   opencl          the work-group's three sizes
using LaunchValues = std::array<std::int64_t, 8>;
inline constexpr std::size_t kokkos_tiles = 6;
inline constexpr std::int64_t kokkos_steps = 5;

/// The trip count or the global sizes, where a launch tells them. The rest are 0.
using LaunchRange = std::array<std::int64_t, 3>;

/// How many doublings lie between two ranges. Calls with none between them are tuned together.
int doublings_between(const LaunchRange& a, const LaunchRange& b);

/// A region's calls are counted, and call k falls into the bucket `k >> shift`.
inline constexpr std::size_t most_buckets = 512;

/// What tells one process of an application from others.
struct ProcessDescription {
    /// The server's name for it, in a file that the server wrote.
    std::string platform;
    /// The processor's model, and the cards'. Empty in a plan for any process.
    std::string hardware;
    std::string program;
    /// The integers among its arguments.
    std::vector<std::int64_t> numbers;
    std::int64_t ranks = 1;

    bool operator==(const ProcessDescription&) const = default;
};

struct RegionPlan {
    /// A hash of its code.
    std::uint64_t code = 0;
    Model model = Model::openmp;
    LaunchRange range{};
    /// What else must agree: the team that the runtime would choose, or a hash of an OpenCL
    /// device's name.
    std::int64_t device = 0;
    /// The mean call when it was tuned, without and with the plan. Calls that take far longer get
    /// all threads. With 0 the plan holds whatever they take.
    std::int64_t default_ns = 0;
    std::int64_t planned_ns = 0;
    std::int64_t shift = 63;
    /// For each bucket. Later calls are left as they are.
    std::vector<LaunchValues> launches;
};

struct ProcessPlan {
    ProcessDescription process;
    std::vector<RegionPlan> regions;
};

/// One region's calls with one range, in one process.
struct RegionRecord {
    std::uint64_t code = 0;
    Model model = Model::openmp;
    LaunchRange range{};
    std::int64_t device = 0;
    /// The name that the program gives it, or Clang's `;file;function;line;column;;`.
    std::string label;
    /// The file and the address in it, of its own function or else of the call that launches it.
    std::string module;
    std::uint64_t address = 0;
    bool is_call_site = false;
    /// Bit i is set if value i of a launch may be changed.
    std::uint64_t open = 0;
    /// Why the others may not.
    std::string reason;
    bool has_thread_local_data = false;
    /// The most work-items in a group; or the cores, where the host stands in for a device.
    std::int64_t limit = 0;
    /// What the runtime chooses, as far as it tells.
    LaunchValues usual{};
    /// Over all calls, of loops whose bounds the runtime gets only after the launch.
    std::int64_t trips = 0;
    std::int64_t calls = 0;
    std::int64_t total_ns = 0;
    std::int64_t shift = 0;
    std::vector<std::int64_t> bucket_ns;
};

struct ProcessRecord {
    ProcessDescription process;
    /// In the order of their first calls.
    std::vector<RegionRecord> regions;
};

std::string plans_text(const std::vector<ProcessPlan>& plans);
std::string record_text(const ProcessRecord& record);

/// The hash of a region's code, as a measurement's context has it.
std::string code_text(std::uint64_t code);

/// These throw InputError, naming the line.
std::vector<ProcessPlan> parse_plans(std::string_view text);
ProcessRecord parse_record(std::string_view text);

} // namespace crosstune::inline schema
