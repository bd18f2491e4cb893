#include "agent/worker/worker_main.hpp"

#include "agent/worker/session.hpp"
#include "schema/json/wire.hpp"
#include "system/processes/process.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace crosstune::worker {
namespace {

void serve(int socket, const WorkerFiles& files) {
    const MemoryMap watch(sizeof(CallWatch), PROT_READ | PROT_WRITE, files.watch);
    std::unique_ptr<Session> session;
    while (const auto line = receive_line(socket)) {
        Reply reply;
        // Only our own faults are caught: an exception from the user's code is its crash.
        try {
            const auto order = decode<backends::Order>(*line);
            switch (order.task) {
            case backends::Task::open:
                session = std::make_unique<Session>(order, files.data,
                                                    *reinterpret_cast<CallWatch*>(watch.data()));
                break;
            case backends::Task::prepare: reply = session->prepare(order); break;
            case backends::Task::perturb: session->perturb(order); break;
            case backends::Task::verify: reply = session->verify(order); break;
            case backends::Task::compare: reply = session->compare(order); break;
            case backends::Task::sample: reply = session->sample(order); break;
            case backends::Task::repeat: reply = session->repeat(order); break;
            case backends::Task::profile: reply = session->profile(order); break;
            }
        } catch (const backends::VariantFault& fault) {
            reply = {.status = fault.status,
                     .message = fault.what(),
                     .spent =
                         fault.status == Status::crash || fault.status == Status::wrong_result};
        } catch (const Error& error) {
            reply.error = error.what();
        }
        send_line(socket, encode(reply));
    }
}

} // namespace

int worker_main(const std::string& socket_name) {
    try {
        const Descriptor socket = connect_to(socket_name);
        const WorkerFiles files = receive_files(socket.get());
        die_with_pipe(files.lifeline, ::getpid());
        serve(socket.get(), files);
        return 0;
    } catch (const Error& error) {
        fmt::print(stderr, "{} (a launcher must start the worker on the agent's node)\n",
                   error.what());
        return 1;
    }
}

} // namespace crosstune::worker
