#pragma once

#include "tuner/exchange/exchange.hpp"

namespace crosstune::exchange {

/// The bytes of a file, unpacked if it is gzipped, within the limits on size. Throws BadFile.
class Unpacker {
public:
    explicit Unpacker(const ByteSource& source);
    ~Unpacker();

    /// The first few kilobytes, which `read` gives too.
    [[nodiscard]] std::string_view start() const { return start_; }

    /// As a ByteSource.
    std::size_t read(char* buffer, std::size_t size);

    /// Whether the gzip data ended early. What came before the cut has been given.
    [[nodiscard]] bool was_cut() const { return was_cut_; }

private:
    struct Inflater;

    std::size_t read_source(char* buffer, std::size_t size);
    std::size_t inflate_some(char* buffer, std::size_t size);
    std::size_t read_fresh(char* buffer, std::size_t size);

    const ByteSource& source_;
    std::unique_ptr<Inflater> inflater_;
    std::string start_;
    std::size_t start_given_ = 0;
    std::uint64_t packed_bytes_ = 0;
    std::uint64_t unpacked_bytes_ = 0;
    bool source_ended_ = false;
    bool was_cut_ = false;
};

} // namespace crosstune::exchange
