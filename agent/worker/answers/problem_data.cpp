#include "agent/worker/answers/problem_data.hpp"

#include "agent/arrays/interleaving.hpp"
#include "agent/platform/node/node.hpp"
#include "system/random.hpp"
#include "tuner/package/npy.hpp"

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

/// Its size was checked when the kernel was submitted.
void read_elements(const std::filesystem::path& file, const Argument& array, std::byte* dense) {
    const std::string bytes = read_file(file);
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
            read_elements(folder / fill.file, kernel_.arguments[position], dense);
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
