// TCP has no SO_PEERCRED, so the peer's socket is looked up through sock_diag(7), as `ss` does.
#include "system/network/socket_owner.hpp"

#include "system/file.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>

namespace crosstune::inline system {
namespace {

/// Writes the address and the port as sock_diag takes them, and returns the family. An IPv4 caller
/// of an IPv6 socket has an IPv4 socket itself.
int describe(const sockaddr_storage& end, void* address, __be16& port) {
    if (end.ss_family == AF_INET) {
        const auto& four = reinterpret_cast<const sockaddr_in&>(end);
        std::memcpy(address, &four.sin_addr, sizeof(in_addr));
        port = four.sin_port;
        return AF_INET;
    }
    const auto& six = reinterpret_cast<const sockaddr_in6&>(end);
    const std::size_t bytes =
        IN6_IS_ADDR_V4MAPPED(&six.sin6_addr) ? sizeof(in_addr) : sizeof(in6_addr);
    std::memcpy(address, six.sin6_addr.s6_addr + sizeof(in6_addr) - bytes, bytes);
    port = six.sin6_port;
    return bytes == sizeof(in_addr) ? AF_INET : AF_INET6;
}

template <class Body>
struct Message {
    nlmsghdr header;
    Body body;
};

} // namespace

std::optional<uid_t> owner_of_peer(int socket) {
    sockaddr_storage own{};
    sockaddr_storage peer{};
    socklen_t own_size = sizeof(own);
    socklen_t peer_size = sizeof(peer);
    if (::getsockname(socket, reinterpret_cast<sockaddr*>(&own), &own_size) != 0 ||
        ::getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) != 0) {
        return std::nullopt;
    }
    Message<inet_diag_req_v2> request{};
    request.header = {.nlmsg_len = sizeof(request),
                      .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                      .nlmsg_flags = NLM_F_REQUEST};
    inet_diag_sockid& id = request.body.id;
    request.body.sdiag_family = describe(peer, id.idiag_src, id.idiag_sport);
    describe(own, id.idiag_dst, id.idiag_dport);
    request.body.sdiag_protocol = IPPROTO_TCP;
    request.body.idiag_states = ~0U;
    id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

    const Descriptor link(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    Message<inet_diag_msg> reply{};
    if (::send(link.get(), &request, sizeof(request), 0) < 0 ||
        ::recv(link.get(), &reply, sizeof(reply), MSG_DONTWAIT) != sizeof(reply) ||
        reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
        return std::nullopt;
    }
    // A socket that was closed has no inode, and shows as root's. With no connection to be found,
    // Linux gives whatever listens on that port.
    if (reply.body.idiag_inode == 0 || reply.body.idiag_state == TCP_LISTEN) {
        return std::nullopt;
    }
    return reply.body.idiag_uid;
}

} // namespace crosstune::inline system
