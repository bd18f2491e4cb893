#include "agent/worker/protocol.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace crosstune::worker {
namespace {

/// Calls `bind` or `connect` on a new socket.
Descriptor socket_at(const std::string& name, int (*attach)(int, const sockaddr*, socklen_t)) {
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
    if (attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
        throw_system_error("cannot open the worker's socket");
    }
    return socket;
}

/// One byte, with room for the descriptors beside it.
struct FilesMessage {
    char byte = 0;
    iovec content{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(WorkerFiles))> control{};
    msghdr header{.msg_iov = &content,
                  .msg_iovlen = 1,
                  .msg_control = control.data(),
                  .msg_controllen = control.size()};
};

} // namespace

Descriptor listen_at(const std::string& name) {
    Descriptor socket = socket_at(name, ::bind);
    if (::listen(socket.get(), 4) != 0) {
        throw_system_error("cannot listen for the worker");
    }
    return socket;
}

Descriptor connect_to(const std::string& name) { return socket_at(name, ::connect); }

void send_files(int socket, const WorkerFiles& files) {
    FilesMessage message;
    cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
    rights->cmsg_len = CMSG_LEN(sizeof(files));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &files, sizeof(files));
    if (::sendmsg(socket, &message.header, MSG_NOSIGNAL) != 1) {
        throw_system_error("cannot send the worker its files");
    }
}

WorkerFiles receive_files(int socket) {
    FilesMessage message;
    if (::recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) != 1 ||
        message.header.msg_controllen < CMSG_LEN(sizeof(WorkerFiles))) {
        throw Error("the agent sent no files");
    }
    WorkerFiles files;
    std::memcpy(static_cast<void*>(&files), CMSG_DATA(CMSG_FIRSTHDR(&message.header)),
                sizeof(files));
    return files;
}

bool send_line(int socket, const std::string& line) {
    const std::string whole = line + "\n";
    for (std::size_t sent = 0; sent < whole.size();) {
        const ssize_t count =
            ::send(socket, whole.data() + sent, whole.size() - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        sent += count < 0 ? 0 : count;
    }
    return true;
}

std::optional<std::string> receive_line(int socket) {
    // The two sides take turns, so nothing follows the line's end.
    std::string line;
    std::array<char, 4096> buffer{};
    while (!line.ends_with('\n')) {
        const ssize_t count = ::recv(socket, buffer.data(), buffer.size(), 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return std::nullopt;
        }
        line.append(buffer.data(), count < 0 ? 0 : count);
    }
    return line;
}

} // namespace crosstune::worker
