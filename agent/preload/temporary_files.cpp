// Clang's offload runtime writes the code for its host device to /tmp, whatever TMPDIR says, and
// a sweep lets an application write only in its own folders.
#include "agent/preload/loaded_code.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace crosstune::preload {

/// Where that runtime may not make its file, it gets one in memory.
CROSSTUNE_STAND_IN int mkstemp(char* name) {
    CROSSTUNE_REAL(mkstemp);
    const int file = real.from(CROSSTUNE_CALLER)(name);
    if (file >= 0 || errno != EACCES || !std::string_view(name).starts_with("/tmp/tmpfile_")) {
        return file;
    }
    const int kept_open = static_cast<int>(::syscall(SYS_memfd_create, "offload", 0));
    const std::string path = "/proc/self/fd/" + std::to_string(kept_open);
    if (kept_open < 0 || path.size() > std::strlen(name)) {
        errno = EACCES;
        return -1;
    }
    std::memcpy(name, path.c_str(), path.size() + 1);
    return ::dup(kept_open);
}

} // namespace crosstune::preload
