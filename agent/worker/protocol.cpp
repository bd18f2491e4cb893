#include "agent/worker/protocol.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace crosstune {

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

} // namespace crosstune
