#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace crosstune::exchange {

/// Bytes kept to be read a second time: the last megabyte in memory, the rest in a temporary file.
class ReplayBuffer {
public:
    void append(std::string_view bytes);

    /// As a ByteSource. Nothing may be appended afterwards.
    std::size_t read(char* buffer, std::size_t size);

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::string tail_;
    std::size_t tail_given_ = 0;
    bool reading_ = false;
};

} // namespace crosstune::exchange
