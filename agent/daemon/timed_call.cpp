#include "agent/daemon/timed_call.hpp"

#include <thread>

namespace crosstune::daemon {

std::string call_within(Transport& server, const Request& request, Seconds limit,
                        const std::stop_token& stop) {
    std::stop_source give_up;
    const std::stop_callback forward(stop, [&give_up] { give_up.request_stop(); });
    const std::jthread timer([&](const std::stop_token& done) {
        sleep_for(limit, done);
        give_up.request_stop();
    });
    return server.call(request, give_up.get_token());
}

} // namespace crosstune::daemon
