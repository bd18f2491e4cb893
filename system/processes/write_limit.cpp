#include "system/processes/write_limit.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace crosstune::inline system {
namespace {

// The headers of the oldest supported systems have none of these.
constexpr long create_rules_call = 444;
constexpr long add_rule_call = 445;
constexpr long restrict_call = 446;
/// Writing a file; and from bit 4 on, removing, making and moving things of every kind.
constexpr std::uint64_t changing_rights = 0x3FF2;
/// Known from version 3 on.
constexpr std::uint64_t truncating_right = 0x4000;

struct [[gnu::packed]] FolderRule {
    std::uint64_t rights;
    std::int32_t folder;
};

long landlock_version() { return ::syscall(create_rules_call, nullptr, 0, 1); }

} // namespace

// The first version forbids every move from one folder to another.
bool can_limit_writes() { return landlock_version() >= 2; }

WriteLimit::WriteLimit(const std::vector<std::filesystem::path>& writable) {
    if (writable.empty() || !can_limit_writes()) {
        return;
    }
    const std::uint64_t rights = changing_rights | (landlock_version() >= 3 ? truncating_right : 0);
    rules_ = Descriptor(static_cast<int>(::syscall(create_rules_call, &rights, sizeof(rights), 0)));
    if (!rules_.is_open()) {
        throw_system_error("cannot limit where a process writes");
    }
    for (const std::filesystem::path& path : writable) {
        const Descriptor folder(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
        const FolderRule rule{rights, folder.get()};
        if (folder.is_open() && ::syscall(add_rule_call, rules_.get(), 1, &rule, 0) != 0) {
            throw_system_error("cannot let a process write in " + path.string());
        }
    }
}

bool WriteLimit::apply() const {
    return !rules_.is_open() || (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                                 ::syscall(restrict_call, rules_.get(), 0) == 0);
}

} // namespace crosstune::inline system
