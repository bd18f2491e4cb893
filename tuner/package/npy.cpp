#include "tuner/package/npy.hpp"

#include "system/hash.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace crosstune::package {
namespace {

[[noreturn]] void refuse_header() { throw InputError("the .npy header is damaged"); }

/// The header is a Python dict. Returns the text from a key's value onwards.
std::string after_key(const std::string& header, const std::string& key) {
    const std::size_t colon = header.find(':', header.find("'" + key + "'"));
    if (colon == std::string::npos) {
        refuse_header();
    }
    return trim(header.substr(colon + 1));
}

void read_type(const std::string& header, NpyArray& array) {
    const std::vector<std::string> quoted = split(after_key(header, "descr"), '\'');
    const std::string code = quoted.size() > 2 && quoted[0].empty() ? quoted[1] : "structured";
    const auto bytes =
        code.size() > 2 && code.size() < 5 ? parse_integer(code.substr(2)) : std::nullopt;
    array.is_complex = bytes && code[1] == 'c';
    const std::string name =
        !bytes ? ""
        : array.is_complex
            ? fmt::format("f{}", *bytes * 4)
            : fmt::format("{}{}", code[1] == 'b' || code[1] == 'V' ? 'u' : code[1], *bytes * 8);
    if (!contains(names_of_values(ElementType{}), name)) {
        throw InputError(fmt::format(
            R"(its dtype "{}" is no number that a kernel takes; save structs with tofile, as .bin)",
            code));
    }
    if (array.is_complex) {
        array.shape.push_back(2);
    }
    array.type = parse_enum<ElementType>(name);
    array.big_endian = code[0] == '>';
}

Shape read_shape(const std::string& header) {
    const std::string tuple = after_key(header, "shape");
    if (!tuple.starts_with('(') || !contains(tuple, ')')) {
        refuse_header();
    }
    Shape shape;
    for (const std::string& item : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
        if (const auto extent = parse_integer(item); extent && *extent >= 0) {
            shape.push_back(*extent);
        } else if (!trim(item).empty()) {
            refuse_header();
        }
    }
    return shape.empty() ? Shape{1} : shape;
}

constexpr std::string_view hash_prefix = "sha256-";
constexpr std::size_t hash_digits = 64;

std::string array_text(ElementType type, const Shape& shape) {
    return fmt::format("{}[{}]", to_text(type), fmt::join(shape, ", "));
}

} // namespace

NpyArray parse_npy(std::string_view bytes) {
    if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY") || bytes[6] < 1 || bytes[6] > 3) {
        throw InputError("not a .npy file (write it with numpy.save)");
    }
    const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
    std::size_t header_size = 0;
    for (std::size_t i = header_start; i-- > 8;) {
        header_size = header_size << 8 | static_cast<unsigned char>(bytes[i]);
    }
    if (header_size > bytes.size() - header_start) {
        refuse_header();
    }
    std::string header(bytes.substr(header_start, header_size));
    std::ranges::replace(header, '"', '\'');

    NpyArray array{.shape = read_shape(header),
                   .fortran_order = after_key(header, "fortran_order").starts_with("True"),
                   .data = bytes.substr(header_start + header_size)};
    read_type(header, array);
    std::size_t needed = element_bytes(array.type);
    for (const std::int64_t extent : array.shape) {
        if (__builtin_mul_overflow(needed, extent, &needed)) {
            refuse_header();
        }
    }
    if (array.data.size() != needed) {
        throw InputError(fmt::format("its header promises {} bytes of data and it has {}", needed,
                                     array.data.size()));
    }
    return array;
}

void copy_elements(const NpyArray& array, void* target) {
    const std::int64_t size = element_bytes(array.type);
    const bool swapped = array.big_endian != (std::endian::native == std::endian::big);
    if (!array.fortran_order && !swapped) {
        std::memcpy(target, array.data.data(), array.data.size());
        return;
    }
    Layout layout = parse_layout("row", array.shape.size());
    if (array.fortran_order) {
        std::reverse(layout.order.begin(), layout.order.end() - (array.is_complex ? 1 : 0));
    }
    const Placement stored = place(layout, array.shape, size);
    for (std::int64_t number = 0; number < stored.elements; ++number) {
        std::int64_t offset = 0;
        std::int64_t rest = number;
        for (std::size_t d = array.shape.size(); d-- > 0; rest /= array.shape[d]) {
            offset += rest % array.shape[d] * stored.strides[d];
        }
        char* element = static_cast<char*>(target) + number * size;
        std::memcpy(element, array.data.data() + offset * size, size);
        if (swapped) {
            std::reverse(element, element + size);
        }
    }
}

bool is_named_by_content(std::string_view path) {
    const std::size_t dot = hash_prefix.size() + hash_digits;
    return path.starts_with(hash_prefix) &&
           path.find_first_not_of("0123456789abcdef", hash_prefix.size()) == dot &&
           (path.substr(dot) == ".npy" || path.substr(dot) == ".bin");
}

void check_named_content(std::string_view path, std::string_view bytes) {
    if (is_named_by_content(path) &&
        path.substr(hash_prefix.size(), hash_digits) != sha256(bytes)) {
        throw InputError("its content has another SHA-256 than its name says; rename it");
    }
}

void check_array_file(const Kernel& kernel, const Instance& instance, std::size_t position,
                      const std::string& path, std::string_view bytes) {
    const Argument& argument = kernel.arguments[position];
    Shape shape = instance.arguments[position].shape;
    const bool is_unpadded = argument.record && argument.lanes > 1 && path.ends_with(".npy");
    shape.back() = is_unpadded ? argument.lanes : shape.back();
    const ElementType type = kernel.arguments[position + (is_unpadded ? 1 : 0)].type;
    if (!path.ends_with(".npy")) {
        const auto needed =
            std::accumulate(shape.begin(), shape.end(), element_bytes(type), std::multiplies());
        if (std::ssize(bytes) != needed) {
            throw InputError(fmt::format("it has {} bytes, and {} takes {}", bytes.size(),
                                         array_text(type, shape), needed));
        }
        return;
    }
    const NpyArray array = parse_npy(bytes);
    const bool is_raw = (is_small_float(type) || type == ElementType::boolean) &&
                        !is_floating(array.type) &&
                        element_bytes(array.type) == element_bytes(type);
    if ((array.type != type && !is_raw) || array.shape != shape) {
        throw InputError(fmt::format("it holds {}, and the argument is {}",
                                     array_text(array.type, array.shape), array_text(type, shape)));
    }
}

} // namespace crosstune::package
