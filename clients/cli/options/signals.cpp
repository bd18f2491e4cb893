#include "clients/cli/options/signals.hpp"

#include "clients/cli/options/command.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <thread>

namespace crosstune::cli {
namespace {

std::atomic<int> first_number = 0;

struct SecondStage {
    std::atomic<bool> wanted = false;
    std::stop_source source;
};

/// The thread that waits for signals outlives `main`, and so shares it.
std::shared_ptr<SecondStage> second_stage() {
    static const auto stage = std::make_shared<SecondStage>();
    return stage;
}

/// `timeout` and its like signal both the process and its group, which is one request.
void wait_for_another_request(const sigset_t& signals) {
    const auto last = std::chrono::steady_clock::now();
    for (int signal = 0;
         std::chrono::steady_clock::now() - last < std::chrono::milliseconds(300);) {
        ::sigwait(&signals, &signal);
    }
}

} // namespace

std::stop_token stop_on_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
        sigaddset(&signals, signal);
    }
    if (struct sigaction hang_up{};
        ::sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
        sigaddset(&signals, SIGHUP);
    }
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    const std::stop_source source;
    std::thread([signals, first = source, second = second_stage()]() mutable {
        int signal = 0;
        ::sigwait(&signals, &signal);
        first_number = signal;
        first.request_stop();
        wait_for_another_request(signals);
        if (second->wanted) {
            second->source.request_stop();
            wait_for_another_request(signals);
        }
        ::_exit(static_cast<int>(ExitCode::interrupted));
    }).detach();
    return source.get_token();
}

int first_signal() { return first_number; }

std::stop_token stop_on_second_signal() {
    second_stage()->wanted = true;
    return second_stage()->source.get_token();
}

} // namespace crosstune::cli
