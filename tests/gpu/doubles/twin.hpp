// The compilers' doubles return real GPU code, followed by the path of its twin: the same source,
// built for the harness. The drivers' doubles run the twin.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstddef>

namespace fake {

inline std::size_t elf_bytes(const void* image) {
    const auto* file = static_cast<const Elf64_Ehdr*>(image);
    return std::max(file->e_shoff + std::size_t{file->e_shnum} * file->e_shentsize,
                    file->e_phoff + std::size_t{file->e_phnum} * file->e_phentsize);
}

} // namespace fake
