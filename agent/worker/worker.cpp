#include "agent/worker/worker.hpp"

#include "agent/backends/runtime.hpp"
#include "agent/platform/child_arguments.hpp"
#include "schema/json/wire.hpp"
#include "system/hash.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

namespace crosstune::worker {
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

} // namespace

Worker::Worker(const platform::LocalPlatform& local, const std::filesystem::path& folder,
               backends::Order opening, const Environment& variables)
    : opening_(std::move(opening)), data_(shared_memory("crosstune-data", 0)),
      watch_file_(shared_memory("crosstune-watch", sizeof(CallWatch))),
      watch_(sizeof(CallWatch), PROT_READ | PROT_WRITE, watch_file_.get()),
      command_(local.launched({own_program(), platform::worker_argument, ""})),
      has_launcher_(!local.launcher.empty()) {
    command_.folder = folder;
    for (const auto& [name, value] :
         backends::runtime_of(local.platform.backend).worker_environment(local)) {
        command_.environment[name] = value;
    }
    for (const auto& [name, value] : variables) {
        command_.environment[name] = value;
    }
}

void Worker::accept(const Descriptor& listener, const std::stop_token& stop) {
    for (const auto start = Clock::now();
         Clock::now() - start < housekeeping_limit && !process_->exit();) {
        if (stop.stop_requested()) {
            retire();
            throw Interrupted();
        }
        if (!process_->wait(50ms, listener.get())) {
            continue;
        }
        socket_ = Descriptor(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
        ucred peer{};
        socklen_t size = sizeof(peer);
        // Anyone on the node can connect to an abstract name.
        if (::getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
            peer.uid == ::getuid()) {
            launched_pid_ = has_launcher_ && peer.pid != ::getpid() ? peer.pid : 0;
            process_->watch_also(launched_pid_);
            return;
        }
    }
    throw Error("the worker did not start: " + report_death().message);
}

void Worker::signal(int number) const {
    if (launched_pid_ > 0) {
        ::kill(launched_pid_, number);
    } else {
        process_->signal_group(number);
    }
}

void Worker::start(const std::stop_token& stop) {
    const Descriptor listener =
        listen_at(command_.arguments.back() = "crosstune-" + random_hex(32));
    process_ = std::make_unique<Process>(command_);
    accept(listener, stop);
    const timeval patience{.tv_sec = 10};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    Pipe lifeline = make_pipe();
    try {
        send_files(socket_.get(), {data_.get(), watch_file_.get(), lifeline.read.get()});
    } catch (const Error& error) {
        throw Error(fmt::format("{}; it {}", error.what(), report_death().message));
    }
    lifeline_ = std::move(lifeline.write);
    const Measurement opened = exchange(opening_, housekeeping_limit, stop);
    if (opened.status != Status::ok) {
        throw Error("the worker did not start: " + opened.message);
    }
}

Measurement Worker::attempt(const backends::Order& order, Seconds call_limit,
                            const std::stop_token& stop) {
    if (process_ && process_->exit()) {
        retire();
    }
    if (!process_) {
        start(stop);
    } else if (std::exchange(paused_, false)) {
        signal(SIGCONT);
    }
    libraries_.insert(order.library);
    return exchange(order, call_limit, stop);
}

Measurement Worker::run(const backends::Order& order, Seconds call_limit,
                        const std::stop_token& stop) {
    for (int tries = 1;; ++tries) {
        deserves_retry_ = false;
        try {
            Measurement result = attempt(order, call_limit, stop);
            if (!deserves_retry_ || (tries == most_kills && !stop.stop_requested())) {
                return result;
            }
        } catch (const Error&) {
            // It may have been killed as it started.
            if (!deserves_retry_ || tries == most_kills) {
                throw;
            }
        }
        pause_after_kill(stop);
    }
}

Measurement Worker::exchange(const backends::Order& order, Seconds call_limit,
                             const std::stop_token& stop) {
    auto& call_started_ns = reinterpret_cast<CallWatch*>(watch_.data())->started_ns;
    call_started_ns = 0;
    reply_ = {};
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
            return call_timeout(call_limit);
        }
    }
    const auto line = receive_line(socket_.get());
    if (!line || process_->is_over_limit()) {
        return report_death();
    }
    process_->take_output();
    const Reply& reply = reply_ = decode<Reply>(*line);
    if (reply.spent || !reply.error.empty()) {
        retire();
    }
    if (!reply.error.empty()) {
        throw Error(reply.error);
    }
    return {.status = reply.status,
            .samples_ns = reply.samples_ns,
            .message = reply.message,
            .metrics = reply.metrics};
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
    if (const std::string output = last_words(process_->take_output()); !output.empty()) {
        message += "\n" + output;
    }
    // The memory may be what other variants have left behind.
    deserves_retry_ =
        exit && (exit->from_outside() || (process_->is_over_limit() && libraries_.size() > 1));
    retire();
    return {.status = Status::crash, .message = message};
}

void Worker::pause() {
    if (process_ && !std::exchange(paused_, true)) {
        signal(SIGSTOP);
    }
}

void Worker::retire() {
    lifeline_.close();
    process_.reset();
    launched_pid_ = 0;
    libraries_.clear();
    paused_ = false;
}

Measurement call_timeout(Seconds limit) {
    return {.status = Status::timeout,
            .message = fmt::format("a call did not return within {} s (timeout_s)", limit.count()),
            .limit = Limit{.seconds = limit.count()}};
}

} // namespace crosstune::worker
