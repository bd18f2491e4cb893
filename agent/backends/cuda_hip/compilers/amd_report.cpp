#include "agent/backends/cuda_hip/compilers/code_reports.hpp"
#include "schema/json/json.hpp"

#include <elf.h>

#include <algorithm>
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

std::vector<Elf64_Shdr> sections_of(const std::string& bytes) {
    const auto file = read_at<Elf64_Ehdr>(bytes, 0);
    std::vector<Elf64_Shdr> sections;
    for (std::size_t i = 0; i < file.e_shnum; ++i) {
        sections.push_back(read_at<Elf64_Shdr>(bytes, file.e_shoff + i * file.e_shentsize));
    }
    return sections;
}

/// The rows of every section of this type.
template <class Row>
std::vector<Row> rows_of(const std::string& bytes, Elf64_Word type) {
    std::vector<Row> rows;
    for (const Elf64_Shdr& section : sections_of(bytes)) {
        for (std::size_t at = 0; section.sh_type == type && at < section.sh_size;
             at += sizeof(Row)) {
            rows.push_back(read_at<Row>(bytes, section.sh_offset + at));
        }
    }
    return rows;
}

/// In MessagePack.
std::string metadata_of(const std::string& bytes) {
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    for (const Elf64_Shdr& section : sections_of(bytes)) {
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
            entry.parameter_offsets.push_back(argument.value(".offset", 0));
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

std::vector<DeviceEntry> amd_entries_within(const std::string& library) {
    for (auto at = library.find(ELFMAG, 1); at != std::string::npos;
         at = library.find(ELFMAG, at + 1)) {
        if (at + sizeof(Elf64_Ehdr) <= library.size() &&
            read_at<Elf64_Ehdr>(library, at).e_machine == EM_AMDGPU) {
            return amd_entries(library.substr(at));
        }
    }
    return {};
}

std::string amd_function_in(const std::string& code_object, const std::string& variable) {
    const std::vector<Elf64_Shdr> sections = sections_of(code_object);
    const auto table = std::ranges::find(sections, SHT_DYNSYM, &Elf64_Shdr::sh_type);
    const auto symbols = rows_of<Elf64_Sym>(code_object, SHT_DYNSYM);
    const auto name_of = [&](const Elf64_Sym& symbol) {
        return std::string(&code_object.at(sections.at(table->sh_link).sh_offset + symbol.st_name));
    };
    const auto holder = std::ranges::find(symbols, variable, name_of);
    for (const Elf64_Rela& relocation : rows_of<Elf64_Rela>(code_object, SHT_RELA)) {
        if (holder == symbols.end() || relocation.r_offset != holder->st_value) {
            continue;
        }
        const Elf64_Addr address =
            symbols.at(ELF64_R_SYM(relocation.r_info)).st_value + relocation.r_addend;
        for (const Elf64_Sym& symbol : symbols) {
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value == address) {
                return name_of(symbol);
            }
        }
    }
    return "";
}

} // namespace crosstune::backends
