#include "agent/jobs/application/application_runner.hpp"

#include "agent/jobs/application/preloading.hpp"
#include "agent/jobs/command/command_build.hpp"
#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace crosstune::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_printed_bytes = std::size_t{64} << 20;

/// Of very much, the start and the end.
std::string printed_in(const fs::path& file) {
    const std::uintmax_t bytes = fs::file_size(file);
    std::string text(std::min<std::uintmax_t>(bytes, most_printed_bytes), '\0');
    const std::ptrdiff_t half = std::ssize(text) / 2;
    std::ifstream stream(file, std::ios::binary);
    stream.read(text.data(), half);
    stream.seekg(static_cast<std::streamoff>(bytes - text.size()), std::ios::cur);
    stream.read(text.data() + half, std::ssize(text) - half);
    if (bytes > text.size()) {
        const std::size_t cut = text.rfind('\n', half - 1) + 1;
        text.erase(cut, text.find('\n', half) - cut);
    }
    return text;
}

} // namespace

Command confined(Command command, WorkingCopy& copy, const fs::path& scratch) {
    for (std::size_t i = 1; i < command.arguments.size(); ++i) {
        command.arguments[i] = copy.redirected(command.arguments[i]);
    }
    command.folder = copy.folder();
    const std::string program = command.arguments.front();
    const auto found =
        find_program((program.starts_with('/') && !copy.has(program)) || !contains(program, '/')
                         ? program
                         : (command.folder / copy.redirected(program)).string(),
                     command.environment);
    if (!found) {
        throw Error(fmt::format(R"(cannot find the program "{}" on this node)", program));
    }
    command.arguments.front() = *found;
    command.environment["PWD"] = command.folder;
    command.environment["TMPDIR"] = command.environment["XDG_RUNTIME_DIR"] = copy.temporary();
    // The drivers' caches of compiled kernels.
    for (const char* name : {"XDG_CACHE_HOME", "CUDA_CACHE_PATH"}) {
        create_private_folders(command.environment[name] = scratch / "tmp");
    }
    command.environment.erase("POCL_CACHE_DIR");
    command.writable = {scratch, copy.temporary(), "/dev", "/proc", "/sys"};
    return command;
}

ApplicationRunner::ApplicationRunner(const Assignment& job)
    : job_(job), locks_(job.setup.lock_file, job.local), claim_(job.setup.cache),
      library_(find_preloaded(launch_library)) {
    const Kernel& kernel = job.package.kernel;
    const CommandLines& stated = *kernel.command;
    const platform::NodeFiles node_files(job.local.host, claim_.cache());
    const VariantLines lines(job, node_files, claim_.scratch() / "built");
    fs::path folder = stated.folder;
    if (folder.empty()) {
        locks_.hold_for_compiling(job.stop);
        const Measurement built = build_variant(job, lines, {}).result;
        locks_.release();
        if (built.status != Status::ok) {
            throw Error("the application does not build: " + built.message);
        }
        folder = (lines.root_of({}) / job.package.bundle.manifest).parent_path();
    }
    copy_.emplace(folder, claim_.scratch() / "runs");
    const FilledLines filled = lines.all_filled({});
    command_ = job.local.launched(filled.run);
    FieldHash hash;
    for (const auto& [name, value] : filled.environment) {
        hash.add(name).add(command_.environment[name] = value);
    }
    conditions_ = hash.add(join(filled.run)).add(stated.input).hex(16);
    command_ = confined(command_, *copy_, claim_.scratch() / "runs");
    command_.input = stated.input.empty() ? "" : folder / stated.input;
    command_.output = claim_.scratch() / "runs" / "output";
    command_.environment.erase(launches_variable);
}

ApplicationRun ApplicationRunner::run(const RunRequest& request) {
    const fs::path records = claim_.scratch() / "runs" / "records";
    const fs::path plans = claim_.scratch() / "runs" / "plans";
    fs::remove_all(records);
    create_private_folders(records);
    write_file(plans, plans_text(request.plans));
    Command command = command_;
    // The user's shell may already preload the library, with plans of an earlier sweep.
    command.environment[launches_variable] = plans;
    if (request.records || !request.plans.empty() || offloads_) {
        command = preloading(command, library_,
                             {{launches_variable, plans},
                              {records_variable, request.records ? records : ""},
                              {kokkos_variable, request.asks_kokkos ? "1" : ""}});
    }
    locks_.hold_everything(job_.stop);
    const Finished finished = run_command(command, request.limit, job_.stop);
    locks_.release();
    if (finished.exit && finished.exit->from_outside()) {
        pause_after_kill(job_.stop);
        throw Error("the application " + finished.exit->text() + ", from outside");
    }
    ApplicationRun run{finished.exit, finished.took, copy_->take_written()};
    run.output[""] = printed_in(command.output);
    std::vector<ProcessRecord> processes;
    for (const fs::directory_entry& file : fs::directory_iterator(records)) {
        try {
            processes.push_back(parse_record(read_file(file)));
        } catch (const InputError&) {
            continue; // A launcher may end a rank while that writes.
        }
    }
    run.record = regions::merge_records(processes);
    for (const ProcessRecord& process : processes) {
        offloads_ |=
            std::ranges::count(process.regions, Model::openmp_target, &RegionRecord::model) > 0;
    }
    return run;
}

} // namespace crosstune::jobs
