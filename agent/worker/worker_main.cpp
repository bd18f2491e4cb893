#include "agent/worker/worker_main.hpp"

#include "agent/worker/session.hpp"
#include "schema/wire.hpp"

#include <fcntl.h>
#include <sys/prctl.h>

namespace crosstune {

int worker_main() {
    ::prctl(PR_SET_NAME, "crosstune");
    for (const int fd : {worker_socket_fd, worker_data_fd, worker_watch_fd}) {
        ::fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    const MemoryMap watch(sizeof(CallWatch), PROT_READ | PROT_WRITE, worker_watch_fd);
    std::unique_ptr<Session> session;
    while (const auto line = receive_line(worker_socket_fd)) {
        Reply reply;
        // Only our own faults are caught: an exception from the user's code is its crash.
        try {
            const auto order = decode<Order>(*line);
            switch (order.task) {
            case Task::open:
                session =
                    std::make_unique<Session>(order, *reinterpret_cast<CallWatch*>(watch.data()));
                break;
            case Task::prepare: reply = session->prepare(order); break;
            case Task::verify: reply = session->verify(order); break;
            case Task::sample: reply = session->sample(order); break;
            }
        } catch (const Error& error) {
            reply.error = error.what();
        }
        send_line(worker_socket_fd, encode(reply));
    }
    return 0;
}

} // namespace crosstune
