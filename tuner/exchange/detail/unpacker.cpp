#include "tuner/exchange/detail/unpacker.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/limits.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>

namespace crosstune::exchange {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t start_bytes = 4096;
constexpr std::size_t packed_chunk_bytes = 64 * 1024;

template <class Read>
std::string read_start(const Read& read) {
    std::string start(start_bytes, '\0');
    std::size_t filled = 0;
    while (filled < start.size()) {
        const std::size_t count = read(start.data() + filled, start.size() - filled);
        if (count == 0) {
            break;
        }
        filled += count;
    }
    start.resize(filled);
    return start;
}

void refuse_archives(std::string_view start) {
    struct Archive {
        std::size_t offset;
        std::string_view magic, kind, command;
    };
    constexpr std::array archives{
        Archive{0, "\xFD\x37zXZ"sv, "an xz file", "xz -dk"},
        Archive{0, "\x28\xB5\x2F\xFD"sv, "a zstd file", "zstd -d"},
        Archive{4, "1AY&SY"sv, "a bzip2 file", "bzip2 -dk"},
        Archive{0, "\x1F\x8B"sv, "gzipped twice", "gzip -dk"},
        Archive{0, "PK\x03\x04"sv, "a zip file or a workbook", "unzip, or save the sheet as CSV"},
        Archive{257, "ustar\0"sv, "a tar file", "tar -xf"},
        Archive{257, "ustar  \0"sv, "a tar file", "tar -xf"}};
    for (const Archive& archive : archives) {
        if (start.substr(std::min(archive.offset, start.size())).starts_with(archive.magic)) {
            throw BadFile(
                fmt::format("this is {}: unpack it first ({})", archive.kind, archive.command));
        }
    }
}

} // namespace

struct Unpacker::Inflater {
    explicit Inflater(std::string first_bytes) : input(std::move(first_bytes)) {
        constexpr int gzip_only = 16;
        if (inflateInit2(&stream, MAX_WBITS + gzip_only) != Z_OK) {
            throw std::bad_alloc();
        }
        const std::size_t count = input.size();
        input.resize(packed_chunk_bytes);
        offer(count);
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream); }

    void offer(std::size_t count) {
        stream.next_in = reinterpret_cast<Bytef*>(input.data());
        stream.avail_in = static_cast<uInt>(count);
    }

    std::string input;
    z_stream stream{};
    /// A gzip file may be several, joined.
    bool between_members = false;
};

Unpacker::Unpacker(const ByteSource& source) : source_(source) {
    const auto fresh = [this](char* buffer, std::size_t size) { return read_fresh(buffer, size); };
    start_ = read_start(fresh);
    if (start_.starts_with("\x1F\x8B")) {
        inflater_ = std::make_unique<Inflater>(std::move(start_));
        unpacked_bytes_ = 0;
        start_ = read_start(fresh);
    }
    refuse_archives(start_);
}

Unpacker::~Unpacker() = default;

std::size_t Unpacker::read(char* buffer, std::size_t size) {
    if (start_given_ == start_.size()) {
        return read_fresh(buffer, size);
    }
    const std::size_t count = start_.copy(buffer, size, start_given_);
    start_given_ += count;
    return count;
}

std::size_t Unpacker::read_source(char* buffer, std::size_t size) {
    const std::size_t count = source_ended_ ? 0 : source_(buffer, size);
    source_ended_ = count == 0;
    packed_bytes_ += count;
    return count;
}

std::size_t Unpacker::inflate_some(char* buffer, std::size_t size) {
    z_stream& stream = inflater_->stream;
    const auto room = static_cast<uInt>(std::min<std::size_t>(size, 1 << 20));
    stream.next_out = reinterpret_cast<Bytef*>(buffer);
    stream.avail_out = room;
    while (stream.avail_out == room) {
        if (stream.avail_in == 0) {
            inflater_->offer(read_source(inflater_->input.data(), inflater_->input.size()));
        }
        if (inflater_->between_members) {
            if (stream.avail_in == 0) {
                break;
            }
            inflateReset(&stream);
        }
        const int result = inflate(&stream, Z_NO_FLUSH);
        inflater_->between_members = result == Z_STREAM_END;
        if (result == Z_BUF_ERROR) {
            was_cut_ = true;
            break;
        }
        if (result != Z_OK && result != Z_STREAM_END) {
            throw BadFile(fmt::format("the gzip data is damaged ({}); copy or pack it again",
                                      stream.msg != nullptr ? stream.msg : zError(result)));
        }
    }
    return room - stream.avail_out;
}

std::size_t Unpacker::read_fresh(char* buffer, std::size_t size) {
    const std::size_t count = inflater_ ? inflate_some(buffer, size) : read_source(buffer, size);
    unpacked_bytes_ += count;
    if (std::max(unpacked_bytes_, packed_bytes_) > max_unpacked_bytes) {
        throw BadFile(fmt::format("the file holds more than the limit of {} GiB; split it",
                                  max_unpacked_bytes >> 30));
    }
    if (inflater_ && unpacked_bytes_ > any_expansion_below_bytes &&
        unpacked_bytes_ > max_expansion * (packed_bytes_ - inflater_->stream.avail_in)) {
        throw BadFile(fmt::format("the gzip data expands more than the limit of {} times; if you "
                                  "trust the file, unpack it first",
                                  max_expansion));
    }
    return count;
}

} // namespace crosstune::exchange
