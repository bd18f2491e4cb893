#include "agent/worker/worker.hpp"

#include "agent/worker/worker_main.hpp"
#include "schema/wire.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace crosstune {
namespace {

using namespace std::chrono_literals;

/// For the worker's own work between calls, such as filling and comparing arrays.
constexpr auto housekeeping_limit = 20min;

Descriptor shared_memory(const char* name, std::size_t bytes) {
    Descriptor file(::memfd_create(name, MFD_CLOEXEC));
    if (!file.is_open() || ::ftruncate(file.get(), static_cast<off_t>(bytes)) != 0) {
        throw_system_error("cannot create shared memory");
    }
    return file;
}

std::map<std::string, std::string> binding_for(const std::vector<int>& cores) {
    std::vector<std::string> places;
    places.reserve(cores.size());
    for (const int core : cores) {
        places.push_back(fmt::format("{{{}}}", core));
    }
    return {{"OMP_NUM_THREADS", std::to_string(cores.size())},
            {"OMP_THREAD_LIMIT", std::to_string(std::max<std::size_t>(cores.size(), 4096))},
            {"OMP_DYNAMIC", "false"},
            {"OMP_PLACES", join(places, ",")},
            {"OMP_PROC_BIND", "spread"}};
}

} // namespace

Worker::Worker(const std::string& program, const std::filesystem::path& folder, Order opening)
    : opening_(std::move(opening)), data_(shared_memory("crosstune-data", 0)),
      watch_file_(shared_memory("crosstune-watch", sizeof(CallWatch))),
      watch_(sizeof(CallWatch), PROT_READ | PROT_WRITE, watch_file_.get()),
      command_{.arguments = {"crosstune", worker_argument},
               .program = program,
               .folder = folder,
               .environment = binding_for(opening_.cores),
               .cores = opening_.cores} {}

void Worker::start(const std::stop_token& stop) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw_system_error("cannot make a socket for the worker");
    }
    socket_ = Descriptor(ends[0]);
    Descriptor far_end(ends[1]);
    const timeval patience{.tv_sec = 10};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    command_.passed = {far_end.get(), data_.get(), watch_file_.get()};
    process_ = std::make_unique<Process>(command_);
    far_end.close();
    const Measurement opened = exchange(opening_, housekeeping_limit, stop);
    if (opened.status != Status::ok) {
        throw Error("the worker did not start: " + opened.message);
    }
}

Measurement Worker::run(const Order& order, Seconds call_limit, const std::stop_token& stop) {
    for (int attempt = 0;; ++attempt) {
        if (process_ && process_->exit()) {
            retire();
        }
        if (!process_) {
            start(stop);
        } else if (std::exchange(paused_, false)) {
            process_->signal_group(SIGCONT);
        }
        libraries_.insert(order.library);
        Measurement result = exchange(order, call_limit, stop);
        if (!std::exchange(killed_from_outside_, false) || attempt > 0) {
            return result;
        }
    }
}

Measurement Worker::exchange(const Order& order, Seconds call_limit, const std::stop_token& stop) {
    auto& call_started_ns = reinterpret_cast<CallWatch*>(watch_.data())->started_ns;
    call_started_ns = 0;
    send_line(socket_.get(), encode(order));
    auto last_in_call = Clock::now();
    while (!process_->wait(50ms, socket_.get())) {
        // The time is read first, so a call that ends in between is never taken for a long one.
        const auto now = Clock::now();
        const Clock::time_point started{std::chrono::nanoseconds(call_started_ns.load())};
        if (stop.stop_requested()) {
            retire();
            throw Interrupted();
        }
        if (process_->exit()) {
            return report_death();
        }
        const bool in_call = started != Clock::time_point{};
        last_in_call = in_call ? now : last_in_call;
        if (in_call ? now - started > call_limit : now - last_in_call > housekeeping_limit) {
            retire();
            return {.status = Status::timeout,
                    .message = fmt::format("a call did not return within {} s (timeout_s)",
                                           call_limit.count()),
                    .limit = Limit{.seconds = call_limit.count()}};
        }
    }
    const auto line = receive_line(socket_.get());
    if (!line) {
        return report_death();
    }
    process_->take_output();
    const auto reply = decode<Reply>(*line);
    if (reply.memory_damaged || !reply.error.empty()) {
        retire();
    }
    if (!reply.error.empty()) {
        throw Error(reply.error);
    }
    return {.status = reply.status, .samples_ns = reply.samples_ns, .message = reply.message};
}

Measurement Worker::report_death() {
    for (const auto start = Clock::now(); !process_->exit() && Clock::now() - start < 30s;) {
        process_->wait(5ms);
    }
    const std::optional<Exit> exit = process_->exit();
    std::string message = exit ? exit->text() : "closed the worker's socket";
    if (exit && exit->signal == SIGSEGV) {
        message += R"(: an access out of bounds, or a write to an array with the role "in")";
    }
    if (const std::string output = trim(process_->take_output()); !output.empty()) {
        message += "\n" + output.substr(output.size() - std::min<std::size_t>(output.size(), 1500));
    }
    killed_from_outside_ = exit && exit->from_outside();
    retire();
    return {.status = Status::crash, .message = message};
}

void Worker::pause() {
    if (process_ && !std::exchange(paused_, true)) {
        process_->signal_group(SIGSTOP);
    }
}

void Worker::retire() {
    process_.reset();
    libraries_.clear();
    paused_ = false;
}

} // namespace crosstune
