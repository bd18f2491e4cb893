// A T1 file as a kernel. docs/devices.md says how its keys are taken.
#include "tuner/kernel/device_program.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::manifest {
namespace {

const std::map<std::string, ElementType> element_types{
    {"bool", ElementType::boolean}, {"int8", ElementType::i8},       {"uint8", ElementType::u8},
    {"half", ElementType::f16},     {"bfloat16", ElementType::bf16}, {"int16", ElementType::i16},
    {"uint16", ElementType::u16},   {"int32", ElementType::i32},     {"uint32", ElementType::u32},
    {"int64", ElementType::i64},    {"uint64", ElementType::u64},    {"float", ElementType::f32},
    {"double", ElementType::f64}};

std::vector<ManifestNode> items_at(const ManifestNode& node, const std::string& key) {
    const auto list = node.given(key);
    return list ? list->items() : std::vector<ManifestNode>{};
}

std::string one_of(const ManifestNode& node, const std::vector<std::string>& words) {
    std::string word = node.text();
    if (!contains(words, word)) {
        node.fail(fmt::format(R"("{}" is not supported (use {}))", word, join(words)));
    }
    return word;
}

std::string word_at(const ManifestNode& node, const std::string& key,
                    const std::vector<std::string>& words, const std::string& otherwise) {
    const auto found = node.given(key);
    return found ? one_of(*found, words) : otherwise;
}

/// T1's own names come first: its `float16` is a vector. A `custom` type is so many bytes.
ValueType read_t1_type(const ManifestNode& argument) {
    const ManifestNode node = argument.at("Type");
    if (node.text() == "custom") {
        const std::int64_t bytes = argument.at("TypeSize").expression({}).integer({});
        if (bytes < 1 || bytes > 4096) {
            argument.at("TypeSize").fail("must be from 1 to 4096");
        }
        return {ElementType::u8, bytes};
    }
    for (const char* name : {"half", "float", "double"}) {
        for (const int width : {2, 4, 8, 16}) {
            if (node.text() == name + std::to_string(width)) {
                return {element_types.at(name), width};
            }
        }
    }
    const auto own =
        element_types.contains(node.text()) ? std::nullopt : find_value_type(node.text());
    return own ? *own : ValueType{element_types.at(one_of(node, keys_of(element_types)))};
}

class T1Reader {
public:
    explicit T1Reader(const ManifestNode& root)
        : root_(root), spec_(root.at("KernelSpecification")), kernel_{.origin = root.place()} {}

    Kernel read() {
        read_build();
        program_.warnings = read_t1_space(root_, kernel_);
        rule_.entry = kernel_.entry;
        for (const ManifestNode& node : items_at(spec_, "Arguments")) {
            read_argument(node);
        }
        if (std::ranges::none_of(kernel_.arguments, is_output, &Argument::role)) {
            spec_.fail("no argument is written, so no variant could be checked");
        }
        for (const ManifestNode& node : items_at(spec_, "ReferenceArguments")) {
            read_reference(node);
        }
        read_geometry();
        program_.stages = {Stage{.launches = {rule_}}};
        kernel_.device = std::make_shared<DeviceProgram>(program_);
        return kernel_;
    }

private:
    [[nodiscard]] expression::Expression expression(const ManifestNode& node) const {
        return t1_expression(node, root_, kernel_);
    }

    [[nodiscard]] expression::Expression plain(const std::string& text) const {
        return {text, {keys_of(kernel_.problem), names_of(kernel_.parameters)}, spec_.place()};
    }

    void read_build() {
        const std::string language = one_of(spec_.at("Language"), {"CUDA", "HIP", "OpenCL"});
        kernel_.language = parse_enum<Language>(lower_case(language));
        kernel_.entry = spec_.at("KernelName").text();
        const auto general = root_.given("General");
        const auto title = general ? general->given("BenchmarkName") : std::nullopt;
        kernel_.application = kernel_.name =
            read_kernel_name(title.value_or(spec_.at("KernelName")));
        kernel_.sources = {spec_.at("KernelFile").text()};
        for (const ManifestNode& options : items_at(spec_, "CompilerOptions")) {
            std::ranges::copy(split(to_text(options.value()), ' '),
                              std::back_inserter(kernel_.flags));
        }
        std::erase(kernel_.flags, "");
    }

    [[nodiscard]] Fill read_fill(const ManifestNode& node, ElementType type) const {
        const std::string kind =
            word_at(node, "FillType", {"Constant", "Random", "Generator", "BinaryRaw"}, "Constant");
        if (kind == "Random") {
            return random_fill(type);
        }
        if (kind == "Generator") {
            return {.formula = node.at("DataSource").expression({keys_of(kernel_.problem), {"i"}})};
        }
        if (kind == "BinaryRaw") {
            return {.file = node.at("DataSource").text()};
        }
        const auto value = node.given("FillValue");
        const double constant = value ? value->number() : 0;
        return {.low = constant, .high = constant};
    }

    static bool gives_fill(const ManifestNode& node) {
        const auto kind = node.given("FillType");
        if (!kind || kind->json() == "Constant") {
            const auto value = node.given("FillValue");
            return value ? value->json().is_number() : kind.has_value();
        }
        return kind->json() == "Random" ||
               (node.given("DataSource") &&
                (kind->json() == "Generator" || kind->json() == "BinaryRaw"));
    }

    static Role read_role(const ManifestNode& node) {
        const auto output = node.given("Output");
        const bool marked = output && !expression::loosely_equal(output->value(), false);
        const std::string access =
            word_at(node, "AccessType", {"ReadOnly", "WriteOnly", "ReadWrite"}, "ReadWrite");
        return access == "WriteOnly"             ? Role::out
               : access == "ReadOnly" && !marked ? Role::in
                                                 : Role::inout;
    }

    void read_argument(const ManifestNode& node) {
        const std::size_t position = kernel_.arguments.size();
        const auto name = node.given("Name");
        const ValueType type = read_t1_type(node);
        const Footprint room = node.at("Type").text() == "custom"
                                   ? Footprint{type.lanes, 1}
                                   : footprint_of(type, has_memory_arguments(kernel_));
        const std::int64_t width = type.lanes;
        if (room.bytes != width * element_bytes(type.element)) {
            node.at("Type").fail("T1 cannot describe a padded vector; use a kernel.json");
        }
        Argument argument{.name = name ? name->text() : fmt::format("argument_{}", position),
                          .type = type.element};
        const std::string memory =
            one_of(node.at("MemoryType"), {"Scalar", "Vector", "Local", "Symbol"});
        if (memory == "Scalar") {
            argument.value = width > 1 ? plain("0") : expression(node.at("FillValue"));
        } else {
            const auto size = node.given("Size");
            argument.shape = {size || memory != "Symbol" ? expression(node.at("Size"))
                                                         : plain("1")};
            if (width > 1) {
                argument.lanes = width;
                argument.shape.push_back(plain(std::to_string(width)));
            }
            read_array(node, memory, argument);
        }
        if (memory == "Local" && !has_memory_arguments(kernel_)) {
            node.at("MemoryType").fail("only OpenCL has such arguments; use SharedMemory");
        }
        if (memory != "Symbol") {
            rule_.arguments.push_back({.position = position});
        }
        kernel_.arguments.push_back(std::move(argument));
        if (memory == "Scalar" && width > 1) {
            add_lanes(kernel_.arguments, position, type, room,
                      lanes_of(node.at("FillValue"), type));
        }
    }

    /// One value stands for all.
    [[nodiscard]] std::vector<expression::Expression> lanes_of(const ManifestNode& node,
                                                               const ValueType& type) const {
        std::vector<expression::Expression> lanes;
        for (const ManifestNode& item : node.items()) {
            lanes.push_back(expression(item));
        }
        if (lanes.size() != 1 && std::ssize(lanes) != type.lanes) {
            node.fail(fmt::format("expected one number, or a list of {}", type.lanes));
        }
        lanes.resize(type.lanes, type.is_complex ? plain("0") : lanes.front());
        return lanes;
    }

    void read_array(const ManifestNode& node, const std::string& memory, Argument& array) const {
        const auto kind = node.given("MemType");
        if (memory == "Local") {
            array.memory = Memory::local;
            array.role = Role::scratch;
        } else if (memory == "Symbol" || (kind && kind->text() == "Constant")) {
            array.memory = Memory::constant;
        } else if (kind && kind->text() == "Texture") {
            array.memory = Memory::texture;
            check_texture(*kind, array);
        } else {
            array.role = read_role(node);
        }
        if (is_input(array.role)) {
            array.fill = read_fill(node, array.type);
        } else if (array.role == Role::out && gives_fill(node)) {
            // Such kernels often add to it, since other tuners do fill it.
            array.fill = read_fill(node, array.type);
            array.role = Role::inout;
            array.is_filled_output = true;
        }
        set_usual_tolerances(array);
    }

    void read_reference(const ManifestNode& node) {
        const ManifestNode target = node.at("TargetName");
        const auto array = std::ranges::find(kernel_.arguments, target.text(), &Argument::name);
        if (array == kernel_.arguments.end() || !is_output(array->role)) {
            target.fail("there is no argument of this name that the kernel writes");
        }
        if (node.given("FillType") && node.at("FillType").text() == "Random") {
            node.at("FillType").fail("no kernel could match a random reference");
        }
        kernel_.answer = Answer::files;
        array->expected = read_fill(node, array->type);
        const std::string method =
            word_at(node, "ValidationMethod",
                    {"AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison"},
                    "SideBySideComparison");
        const auto threshold = node.given("ValidationThreshold");
        array->rtol = array->atol = 0;
        (method == "SideBySideRelativeComparison" ? array->rtol : array->atol) =
            threshold ? threshold->number() : 1e-4;
        array->states_rtol = true;
        array->states_atol = threshold || array->atol == 0 || !is_floating(array->type);
    }

    void read_geometry() {
        const std::vector<ManifestNode> sizes = items_at(spec_, "ProblemSize");
        program_.follows_kernel_tuner = !sizes.empty();
        for (std::size_t d = 0; d < rule_.axes.size(); ++d) {
            const std::string axis(1, "XYZ"[d]);
            AxisRule& rule = rule_.axes[d];
            const std::string parameter = "block_size_" + lower_case(axis);
            if (!sizes.empty() && find_parameter(kernel_, parameter) != nullptr) {
                rule.block = plain(parameter);
            } else if (const auto local = spec_.at("LocalSize").given(axis)) {
                rule.block = expression(*local);
            }
            if (sizes.empty()) {
                read_global_size(axis, rule);
            } else if (d < sizes.size()) {
                const std::string size = lower_case(axis);
                rule.size = kernel_.problem.contains(size) ? plain(size) : expression(sizes[d]);
                read_divisors(axis, rule);
            }
        }
        if (const auto bytes = spec_.given("SharedMemory");
            bytes && !has_memory_arguments(kernel_)) {
            rule_.shared_bytes = expression(*bytes);
        }
    }

    void read_global_size(const std::string& axis, AxisRule& rule) const {
        const std::string counts =
            word_at(spec_, "GlobalSizeType", {"CUDA", "OpenCL"},
                    kernel_.language == Language::opencl ? "OpenCL" : "CUDA");
        if (const auto size = spec_.at("GlobalSize").given(axis)) {
            rule.size = expression(*size);
        }
        if (counts == "OpenCL" && rule.block) {
            rule.divisors = {*rule.block};
        }
    }

    void read_divisors(const std::string& axis, AxisRule& rule) const {
        if (!spec_.given("GridDiv" + axis) && rule.block) {
            rule.divisors = {*rule.block};
        }
        for (const ManifestNode& divisor : items_at(spec_, "GridDiv" + axis)) {
            rule.divisors.push_back(expression(divisor));
        }
    }

    const ManifestNode& root_;
    ManifestNode spec_;
    Kernel kernel_;
    DeviceProgram program_;
    LaunchRule rule_;
};

} // namespace

Kernel read_t1_kernel(const ManifestNode& root) { return T1Reader(root).read(); }

} // namespace crosstune::manifest
