#include "agent/worker/answers/problem_data.hpp"

#include "agent/arrays/interleaving.hpp"
#include "agent/platform/node/node.hpp"
#include "system/processes/environment.hpp"
#include "system/random.hpp"
#include "tuner/package/npy.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

namespace crosstune::worker {
namespace {

std::vector<std::size_t> lay_out(const Kernel& kernel, const Instance& instance) {
    std::vector<std::size_t> offsets{(kernel.arguments.size() * sizeof(Comparison) + 63) / 64 * 64};
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        const std::size_t bytes =
            (instance.arguments[i].elements * element_bytes(argument.type) + 63) / 64 * 64;
        offsets.push_back(offsets.back() + (starts_filled(argument) ? bytes : 0));
        offsets.push_back(offsets.back() + (is_output(argument.role) ? bytes : 0));
    }
    return offsets;
}

/// An element depends only on the array's position and its own, so every platform gets the same
/// data.
template <class T>
void fill_part(T* elements, std::int64_t begin, std::int64_t end, const Fill& fill,
               std::size_t position, ElementType type) {
    const std::uint64_t seed = random_at(0, position);
    // With only as many bits as the type holds, rounding cannot reach the upper bound.
    const int bits = is_floating(type) ? traits_of(type).fraction_bits + 1 : 53;
    for (std::int64_t i = begin; i < end; ++i) {
        const double unit = static_cast<double>(random_at(seed, i) >> (64 - bits)) /
                            static_cast<double>(1L << bits);
        const double value = fill.low + unit * (fill.high - fill.low);
        elements[i] = static_cast<T>(std::is_integral_v<T> ? std::floor(value) : value);
        if constexpr (SmallFloat<T>) {
            elements[i] = elements[i] >= fill.high ? static_cast<T>(fill.low) : elements[i];
        }
    }
}

template <class T>
void compute_part(T* elements, std::int64_t begin, std::int64_t end,
                  const expression::Expression& formula, const Problem& problem, std::int64_t lanes,
                  std::int64_t lane) {
    std::vector<Value> values = size_values(problem);
    Value& position = values.emplace_back();
    for (std::int64_t i = begin; i < end; ++i) {
        position = i * lanes + lane;
        if constexpr (std::is_integral_v<T>) {
            elements[i] = static_cast<T>(formula.integer(values));
        } else {
            elements[i] = static_cast<T>(formula.real(values));
        }
    }
}

/// An array that is named by its content need not have come with the kernel.
std::filesystem::path find_array(const std::filesystem::path& folder, const std::string& name) {
    if (!package::is_named_by_content(name) || std::filesystem::exists(folder / name)) {
        return folder / name;
    }
    const Environment environment = own_environment();
    std::filesystem::path arrays = variable(environment, "CROSSTUNE_ARRAYS");
    if (arrays.empty()) {
        const std::string cache = variable(environment, "XDG_CACHE_HOME");
        arrays = (cache.empty() ? variable(environment, "HOME") + "/.cache" : cache) +
                 "/crosstune/arrays";
    }
    if (std::error_code absent; !std::filesystem::is_regular_file(arrays / name, absent)) {
        throw Error(fmt::format("the array {} is neither in the kernel's folder nor in {}; set "
                                "CROSSTUNE_ARRAYS to the folder that has it",
                                name, arrays.string()));
    }
    return arrays / name;
}

void read_elements(const std::filesystem::path& file, const Kernel& kernel,
                   const Instance& instance, std::size_t position, std::byte* dense) {
    const Argument& array = kernel.arguments[position];
    const Descriptor opened = open_file(file, O_RDONLY);
    const std::size_t size = std::filesystem::file_size(file);
    const MemoryMap mapped(std::max<std::size_t>(size, 1), PROT_READ, opened.get());
    const std::string_view bytes(reinterpret_cast<const char*>(mapped.data()), size);
    try {
        package::check_array_file(kernel, instance, position, file, bytes);
    } catch (const InputError& error) {
        throw Error(file.string() + ": " + error.what());
    }
    if (file.extension() == ".npy") {
        const package::NpyArray stored = package::parse_npy(bytes);
        package::copy_elements(stored, dense);
        // It has no padding after each vector.
        const std::size_t packed = array.lanes * element_bytes(stored.type);
        for (std::size_t i = array.record && array.lanes > 1 ? stored.data.size() / packed : 0;
             i-- > 0;) {
            std::memmove(dense + i * array.record->bytes, dense + i * packed, packed);
        }
    } else {
        std::memcpy(dense, bytes.data(), bytes.size());
    }
}

} // namespace

ProblemData::ProblemData(const Kernel& kernel, const Instance& instance, int fd)
    : kernel_(kernel), instance_(instance), offsets_(lay_out(kernel, instance)), fd_(fd),
      memory_(offsets_.back(), PROT_READ, fd) {
    if (::ftruncate(fd, static_cast<off_t>(offsets_.back())) != 0) {
        throw_system_error(errno == EFBIG ? "the kernel's data is larger than `ulimit -f` allows"
                                          : "cannot allocate the kernel's data");
    }
}

void ProblemData::detach() const {
    if (::mmap(memory_.data(), offsets_.back(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
               fd_, 0) == MAP_FAILED) {
        throw_system_error("cannot copy the kernel's data");
    }
}

void ProblemData::fill(const std::filesystem::path& folder, const Problem& problem,
                       const std::vector<int>& cores) {
    make_writable();
    const auto apply = [&](const Fill& stated, std::size_t position, std::byte* dense) {
        const ElementType type = kernel_.arguments[position].type;
        const Fill fill = bind_fill(stated, type, problem);
        if (!fill.file.empty()) {
            read_elements(find_array(folder, fill.file), kernel_, instance_, position, dense);
            return;
        }
        const std::int64_t count = instance_.arguments[position].elements;
        // A formula counts the lanes of padded vectors too, though each is a field.
        const auto& field = kernel_.arguments[position].field;
        const std::int64_t lanes = field ? kernel_.arguments[field->owner].lanes : 1;
        const std::int64_t lane = lanes > 1 ? field->offset / element_bytes(type) : 0;
        on_each_core(cores, [&](std::size_t part) {
            const auto at = [&](std::size_t n) {
                return static_cast<std::int64_t>(count * n / cores.size());
            };
            with_element_type(type, [&]<class T>(T) {
                T* elements = reinterpret_cast<T*>(dense);
                if (fill.formula) {
                    compute_part(elements, at(part), at(part + 1), *fill.formula, problem, lanes,
                                 lane);
                } else {
                    fill_part(elements, at(part), at(part + 1), fill, position, type);
                }
            });
        });
    };
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        const Argument& array = kernel_.arguments[i];
        const std::size_t owner = is_interleaved(array) ? array.field->owner : i;
        const auto from_structs = [&](const std::byte* structs, std::byte* values) {
            arrays::InterleavedField(kernel_, i, instance_.arguments[i].elements)
                .extract(structs, values);
        };
        if (array.expected && owner != i) {
            from_structs(expected(owner), expected(i));
        } else if (array.expected) {
            apply(*array.expected, i, expected(i));
        }
        if (!is_input(array.role) || array.value) {
            continue;
        }
        if (owner != i && !kernel_.arguments[owner].fill.file.empty()) {
            from_structs(input(owner), input(i));
        } else {
            apply(array.fill, i, input(i));
        }
    }
    interleave_inputs();
}

void ProblemData::interleave_inputs() const {
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (const Argument& array = kernel_.arguments[i]; is_interleaved(array)) {
            const arrays::InterleavedField field(kernel_, i, instance_.arguments[i].elements);
            if (is_input(array.role)) {
                field.insert(input(i), input(array.field->owner));
            } else {
                field.poison(input(array.field->owner));
            }
        }
    }
}

void ProblemData::separate_inputs() const {
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (const Argument& array = kernel_.arguments[i];
            is_interleaved(array) && is_input(array.role)) {
            arrays::InterleavedField(kernel_, i, instance_.arguments[i].elements)
                .extract(input(array.field->owner), input(i));
        }
    }
}

} // namespace crosstune::worker
