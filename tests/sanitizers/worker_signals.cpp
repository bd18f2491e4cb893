// Linked into `crosstune` under a sanitizer. A kernel that crashes is a result and no finding, so
// in a worker the signals mean what they mean in an ordinary build.
#include "agent/platform/child_arguments.hpp"

#include <csignal>
#include <string_view>

namespace {

[[gnu::constructor]] void let_kernels_crash(int count, char** arguments) {
    if (count > 1 && std::string_view(arguments[1]) == crosstune::platform::worker_argument) {
        for (const int signal : {SIGSEGV, SIGBUS, SIGFPE}) {
            std::signal(signal, SIG_DFL);
        }
    }
}

} // namespace
