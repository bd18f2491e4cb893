#include "tuner/exchange/detail/replay_buffer.hpp"

#include "system/file.hpp"

#include <utility>

namespace crosstune::exchange {

void ReplayBuffer::append(std::string_view bytes) {
    constexpr std::size_t max_tail_bytes = 1 << 20;
    tail_ += bytes;
    if (tail_.size() < max_tail_bytes) {
        return;
    }
    if (!file_) {
        file_.reset(std::tmpfile());
    }
    if (!file_ || std::fwrite(tail_.data(), 1, tail_.size(), file_.get()) != tail_.size()) {
        throw_system_error("cannot write a temporary file");
    }
    tail_.clear();
}

std::size_t ReplayBuffer::read(char* buffer, std::size_t size) {
    if (file_) {
        if (!std::exchange(reading_, true) && std::fseek(file_.get(), 0, SEEK_SET) != 0) {
            throw_system_error("cannot write a temporary file");
        }
        if (const std::size_t count = std::fread(buffer, 1, size, file_.get()); count > 0) {
            return count;
        }
        if (std::ferror(file_.get()) != 0) {
            throw_system_error("cannot read a temporary file");
        }
        file_.reset();
    }
    const std::size_t count = tail_.copy(buffer, size, tail_given_);
    tail_given_ += count;
    return count;
}

} // namespace crosstune::exchange
