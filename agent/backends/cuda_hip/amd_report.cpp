#include "agent/backends/cuda_hip/code_reports.hpp"
#include "schema/json/json.hpp"

#include <elf.h>

#include <cstring>

namespace crosstune::backends {
namespace {

constexpr Elf64_Word metadata_note = 32;

template <class T>
T read_at(const std::string& bytes, std::size_t offset) {
    if (offset > bytes.size() || sizeof(T) > bytes.size() - offset) {
        throw Error("the code object is cut short");
    }
    T value{};
    std::memcpy(&value, bytes.data() + offset, sizeof(T));
    return value;
}

/// In MessagePack.
std::string metadata_of(const std::string& bytes) {
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    const auto file = read_at<Elf64_Ehdr>(bytes, 0);
    for (std::size_t i = 0; i < file.e_shnum; ++i) {
        const auto section = read_at<Elf64_Shdr>(bytes, file.e_shoff + i * file.e_shentsize);
        for (std::size_t at = section.sh_offset;
             section.sh_type == SHT_NOTE && at < section.sh_offset + section.sh_size;) {
            const auto note = read_at<Elf64_Nhdr>(bytes, at);
            at += sizeof(note) + padded(note.n_namesz);
            if (note.n_type == metadata_note && at <= bytes.size()) {
                return bytes.substr(at, note.n_descsz);
            }
            at += padded(note.n_descsz);
        }
    }
    throw Error("the code object has no metadata");
}

DeviceEntry entry_from(const Json& kernel) {
    const auto figure = [&kernel](const char* key) { return kernel.value(key, 0.0); };
    DeviceEntry entry{.symbol = kernel.value(".name", ""),
                      .resources = {{"registers", figure(".vgpr_count")},
                                    {"scalar_registers", figure(".sgpr_count")},
                                    {"shared_bytes", figure(".group_segment_fixed_size")},
                                    {"spill_bytes", 4 * figure(".vgpr_spill_count")},
                                    {"stack_bytes", figure(".private_segment_fixed_size")}}};
    for (const Json& argument : kernel.value(".args", Json::array())) {
        if (!argument.value(".value_kind", "").starts_with("hidden")) {
            entry.parameter_bytes.push_back(argument.value(".size", 0));
        }
    }
    return entry;
}

} // namespace

std::vector<DeviceEntry> amd_entries(const std::string& code_object) {
    const Json metadata = Json::from_msgpack(metadata_of(code_object), true, false);
    if (!metadata.is_object()) {
        throw Error("the code object's metadata cannot be read");
    }
    std::vector<DeviceEntry> entries;
    for (const Json& kernel : metadata.value("amdhsa.kernels", Json::array())) {
        entries.push_back(entry_from(kernel));
    }
    return entries;
}

} // namespace crosstune::backends
