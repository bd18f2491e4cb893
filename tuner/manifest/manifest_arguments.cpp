// `arguments`, with each struct followed by its fields.
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/value_type.hpp"
#include "tuner/manifest/manifest_node.hpp"

#include <crosstune/config.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace crosstune::manifest {
namespace {

constexpr std::size_t most_arguments = 4096;
constexpr std::int64_t most_struct_bytes = 1 << 16;

std::int64_t rounded_up(std::int64_t bytes, std::int64_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

std::int64_t read_bytes(const ManifestNode& node) {
    const std::int64_t bytes = node.expression({}).integer({});
    if (bytes < 0 || bytes > most_struct_bytes) {
        node.fail(fmt::format("must be from 0 to {}", most_struct_bytes));
    }
    return bytes;
}

class ArgumentReader {
public:
    ArgumentReader(const ManifestNode& root, Kernel& kernel)
        : kernel_(kernel), list_(kernel.arguments), verify_(root.find("verify")),
          scope_{.sizes = keys_of(kernel.problem)} {
        // The parameters that the manifest lists come first among the kernel's.
        for (const auto& [name, values] : root.members_at("parameters")) {
            scope_.parameters.push_back(name);
        }
    }

    /// An argument, or with an `owner` a field of a struct that is passed by value. Returns the
    /// room that it takes there.
    Footprint read(const ManifestNode& node, std::optional<std::size_t> owner = {}) {
        std::vector<std::string> keys{"name", "type",   "shape",  "value",   "role",
                                      "fill", "layout", "memory", "sampler", "rtol",
                                      "atol", "fields", "bytes"};
        if (owner) {
            keys.emplace_back("offset");
        }
        node.allow_only(keys);
        std::string name = name_in(node, owner);
        const auto fields = node.find("fields");
        const bool is_array = node.find("shape").has_value();
        if (fields ? node.find("value").has_value() : is_array == node.find("value").has_value()) {
            node.fail(fields ? R"(a struct has no "value"; give one to each field)"
                             : R"(give either "shape", for an array, or "value", for a scalar)");
        }
        if (!fields && node.find("bytes")) {
            node.at("bytes").fail(R"(is the size of a struct, so it needs "fields")");
        }
        const std::size_t position = add(node, std::move(name), owner);
        if (is_array) {
            if (owner && (is_portable(kernel_) || has_memory_arguments(kernel_))) {
                node.at("shape").fail("in this language a struct cannot point to an array; pass "
                                      "the array as an argument of its own");
            }
            read_array(node, position);
            return {sizeof(void*), sizeof(void*)};
        }
        for (const auto& [key, member] : node.members()) {
            if (!contains(std::array{"name", "type", "value", "fields", "bytes", "offset"}, key) &&
                (key != "role" || member.text() != "in")) {
                member.fail(R"(only arrays have this; for a scalar result use "shape": [1])");
            }
        }
        if (fields) {
            list_[position].value = constant(0, node);
            return read_struct(node, position,
                               [&](const ManifestNode& field) { return read(field, position); });
        }
        return read_value(node, position);
    }

private:
    [[nodiscard]] static expression::Expression constant(std::int64_t value,
                                                         const ManifestNode& node) {
        return {std::to_string(value), {}, node.place()};
    }

    [[nodiscard]] std::string name_in(const ManifestNode& node,
                                      std::optional<std::size_t> owner) const {
        std::string name = (owner ? list_[*owner].name + "." : "") + node.at("name").identifier();
        if (contains(names_of(list_), name)) {
            node.at("name").fail(fmt::format(R"(another argument is called "{}")", name));
        }
        return name;
    }

    std::size_t add(const ManifestNode& node, std::string name, std::optional<std::size_t> owner) {
        if (list_.size() == most_arguments) {
            node.fail(fmt::format("a kernel has at most {} arguments and fields", most_arguments));
        }
        list_.push_back({.name = std::move(name), .type = ElementType::u8});
        if (owner) {
            list_.back().field =
                FieldPlace{.owner = *owner, .is_interleaved = !list_[*owner].value};
        }
        return list_.size() - 1;
    }

    [[nodiscard]] ValueType read_type(const ManifestNode& node) const {
        const auto type = find_value_type(node.text());
        if (!type) {
            std::vector<std::string> names = names_of_values(ElementType{});
            names.insert(names.end(), {"complex64", "complex128", "float4", "f32x8"});
            node.fail(fmt::format(R"(unknown type "{}" ({}; a struct has "fields"))", node.text(),
                                  suggest(node.text(), names, "types")));
        }
        if (is_fortran(kernel_) && (traits_of(type->element).fortran_name.empty() ||
                                    (type->lanes > 1 && !type->is_complex))) {
            node.fail("Fortran has no unsigned types, vectors or floats below 32 bits");
        }
        return *type;
    }

    /// The standard libraries align a complex number as its parts, and the GPUs' as a vector.
    [[nodiscard]] Footprint footprint(const ValueType& type) const {
        Footprint room = footprint_of(type, has_memory_arguments(kernel_));
        if (type.is_complex && !is_device_language(kernel_.language)) {
            room.alignment = element_bytes(type.element);
        }
        return room;
    }

    /// Lays the fields out as C does. `read_field` adds one, and returns the room that it takes.
    template <class ReadField>
    Footprint read_struct(const ManifestNode& node, std::size_t position, ReadField read_field) {
        Record record;
        for (const ManifestNode& field : node.at("fields").items()) {
            const std::size_t first = list_.size();
            const Footprint room = read_field(field);
            std::int64_t offset = rounded_up(record.bytes, room.alignment);
            if (const auto stated = field.find("offset")) {
                offset = read_bytes(*stated);
                if (offset < record.bytes) {
                    stated->fail(fmt::format("the fields before it end at {}", record.bytes));
                }
            }
            for (std::size_t i = first; i < list_.size(); ++i) {
                list_[i].field->offset += list_[i].field->owner == position ? offset : 0;
            }
            record.bytes = offset + room.bytes;
            // A field that is out of line shows that the struct is packed.
            record.alignment =
                std::max(record.alignment, offset % room.alignment == 0 ? room.alignment : 1);
        }
        const std::int64_t used = record.bytes;
        record.bytes = std::max<std::int64_t>(rounded_up(used, record.alignment), 1);
        if (const auto stated = node.find("bytes")) {
            record.bytes = read_bytes(*stated);
            if (record.bytes < std::max<std::int64_t>(used, 1)) {
                stated->fail(fmt::format("the fields take {}", used));
            }
        }
        if (record.bytes > most_struct_bytes) {
            node.fail(fmt::format("a struct has at most {} bytes", most_struct_bytes));
        }
        if (const auto type = node.find("type"); type && type->text() != "struct") {
            record.type_name = type->identifier();
        } else if (is_fortran(kernel_) && !list_[position].field) {
            node.fail(R"(needs "type", the name of its derived type)");
        }
        list_[position].record = record;
        return {record.bytes, record.alignment};
    }

    /// A list gives the lanes of a vector, or in a struct, the items of a member such as `w[3]`.
    Footprint read_value(const ManifestNode& node, std::size_t position) {
        const ValueType type = read_type(node.at("type"));
        const ManifestNode value = node.at("value");
        if (type.lanes == 1 && (!value.json().is_array() || !list_[position].field)) {
            list_[position].type = type.element;
            list_[position].value = value.expression(scope_);
            return footprint(type);
        }
        std::vector<expression::Expression> lanes;
        for (const ManifestNode& item : value.items()) {
            lanes.push_back(item.expression(scope_));
        }
        if (!value.json().is_array()) {
            lanes.resize(type.lanes, type.is_complex ? constant(0, node) : lanes.front());
        }
        const std::int64_t count = std::ssize(lanes) / type.lanes;
        if (count == 0 || std::ssize(lanes) % type.lanes != 0 ||
            (count > 1 && !list_[position].field) || lanes.size() > most_arguments) {
            value.fail(fmt::format("expected one number, or a list of {}", type.lanes));
        }
        add_lanes(list_, position, type, footprint(type), lanes);
        return {list_[position].record->bytes, footprint(type).alignment};
    }

    void read_array(const ManifestNode& node, std::size_t position) {
        Argument array = list_[position];
        const ManifestNode shape = node.at("shape");
        for (const ManifestNode& extent : shape.items()) {
            array.shape.push_back(extent.expression(scope_));
        }
        array.is_single = array.shape.empty() && is_fortran(kernel_);
        if (array.is_single) {
            array.shape.push_back(constant(1, shape));
        }
        if (const auto role = node.find("role")) {
            array.role = role->choice<Role>();
        }
        const bool has_fields = node.find("fields").has_value();
        const ValueType type = has_fields ? ValueType{ElementType::u8} : read_type(node.at("type"));
        // The unused lane of a padded vector may hold anything, so only its fields are compared.
        const bool is_struct =
            has_fields || footprint(type).bytes != type.lanes * element_bytes(type.element);
        const Argument outer = array;
        if (is_struct) {
            array.record.emplace();
            array.lanes = type.lanes;
        } else if (array.type = type.element; type.lanes > 1) {
            array.lanes = type.lanes;
            array.is_complex = type.is_complex;
            array.shape.push_back(constant(type.lanes, shape));
        }
        const bool portable = is_portable(kernel_);
        if (outer.shape.empty() || (portable && array.shape.size() > max_rank)) {
            shape.fail(portable ? "a view has 1 to 4 dimensions" : "needs at least one extent");
        }
        if (portable && is_struct) {
            node.at("fields").fail("a portable kernel's fields are a dimension of the array, so "
                                   "that their layout can be tuned");
        }
        read_memory(node, kernel_, array);
        read_layout(node, outer.shape.size(), array);
        list_[position] = array;
        if (!is_struct) {
            read_contents(node, list_[position]);
            return;
        }
        const std::int64_t bytes =
            has_fields ? read_members(node, position, array.name).bytes : footprint(type).bytes;
        if (!has_fields) {
            add_member(node, node, position, array.name, type, 1);
        }
        Argument& whole = list_[position];
        whole.record->bytes = bytes;
        whole.shape.push_back(constant(bytes, shape));
        for (Argument& field : std::span(list_).subspan(position + 1)) {
            field.shape = outer.shape;
        }
        if (const auto fill = node.find("fill"); fill && is_file(*fill) && is_input(whole.role)) {
            whole.fill = read_fill(*fill, whole.type, kernel_);
        }
    }

    [[nodiscard]] static bool is_file(const ManifestNode& fill) {
        return fill.json().is_string() && contains(fill.text(), '.');
    }

    /// The fields of an array of structs, whose own entry is `array_node_`.
    Footprint read_members(const ManifestNode& node, std::size_t position,
                           const std::string& prefix) {
        const bool is_outermost = prefix == list_[position].name;
        if (is_outermost) {
            array_node_ = node;
        }
        const Record outer = *list_[position].record;
        const Footprint room = read_struct(node, position, [&](const ManifestNode& field) {
            field.allow_only({"name", "type", "count", "fields", "bytes", "offset", "fill", "role",
                              "rtol", "atol"});
            const std::string name = prefix + "." + field.at("name").identifier();
            if (std::ranges::any_of(list_, [&](const Argument& other) {
                    return other.name == name || other.name == name + "[0]";
                })) {
                field.at("name").fail(fmt::format(R"(another field is called "{}")", name));
            }
            if (field.find("fields")) {
                field.allow_only({"name", "type", "fields", "bytes", "offset"});
                return read_members(field, position, name);
            }
            const auto count = field.find("count");
            if (count && read_bytes(*count) == 0) {
                count->fail("must be at least 1");
            }
            return add_member(field, *array_node_, position, name, read_type(field.at("type")),
                              count ? read_bytes(*count) : 1);
        });
        if (!is_outermost) {
            list_[position].record = outer;
        }
        return room;
    }

    /// Each number of it becomes a field. What it does not say, it takes from `array`.
    Footprint add_member(const ManifestNode& node, const ManifestNode& array, std::size_t owner,
                         const std::string& name, const ValueType& type, std::int64_t count) {
        const Footprint room = footprint(type);
        for (std::int64_t i = 0; i < count * type.lanes; ++i) {
            Argument& field = list_[add(
                node, count * type.lanes == 1 ? name : fmt::format("{}[{}]", name, i), owner)];
            field.type = type.element;
            field.field->offset =
                i / type.lanes * room.bytes + i % type.lanes * element_bytes(type.element);
            field.role = list_[owner].role;
            if (const auto role = node.find("role"); role && role->choice<Role>() != field.role) {
                if (role->choice<Role>() != Role::scratch) {
                    role->fail(R"(a field has its array's role, or "scratch" to go unchecked)");
                }
                field.role = Role::scratch;
            }
            read_contents(node, field, &array);
        }
        return {count * room.bytes, room.alignment};
    }

    /// One vector or complex number in every element. A single number is a real part.
    [[nodiscard]] Fill fill_by_lane(const ManifestNode& node, const Argument& array) const {
        std::vector<std::string> lanes;
        for (const ManifestNode& item : node.items()) {
            bind_scalar(array.type, item.expression({}), {});
            lanes.push_back(to_text(item.value()));
        }
        if (node.json().is_array() && std::ssize(lanes) != array.lanes) {
            node.fail(fmt::format("expected one number, or a list of {}", array.lanes));
        }
        lanes.resize(array.lanes, "0");
        return {.formula =
                    expression::Expression(fmt::format("[{}][i % {}]", join(lanes), array.lanes),
                                           {keys_of(kernel_.problem), {"i"}}, node.place())};
    }

    /// The fill and the tolerances.
    void read_contents(const ManifestNode& node, Argument& array,
                       const ManifestNode* outer = nullptr) const {
        auto fill = node.find("fill");
        fill = fill || outer == nullptr ? fill : outer->find("fill");
        const bool is_outer_file =
            outer != nullptr && outer->find("fill") && is_file(outer->at("fill"));
        if (fill && array.lanes > 1 &&
            (fill->json().is_array() || (array.is_complex && fill->json().is_number()))) {
            array.fill = fill_by_lane(*fill, array);
        } else if (fill && !is_outer_file) {
            array.fill = read_fill(*fill, array.type, kernel_);
        } else if (kernel_.init.empty() && !is_outer_file) {
            array.fill = random_fill(array.type);
        }
        if (!is_input(array.role)) {
            array.fill = {};
        }
        // Integers are exact unless the array or field itself says otherwise.
        set_usual_tolerances(array);
        for (const ManifestNode* stating : {verify_ ? &*verify_ : nullptr, outer, &node}) {
            if (stating != nullptr && (stating == &node || is_floating(array.type))) {
                read_tolerances(*stating, array.rtol, array.atol);
                array.states_rtol = array.states_rtol || stating->find("rtol");
                array.states_atol = array.states_atol || stating->find("atol");
            }
        }
    }

    /// `rank` counts the extents that the manifest gives.
    void read_layout(const ManifestNode& node, std::size_t rank, Argument& array) const {
        if (const auto layout = node.find("layout")) {
            if (!is_portable(kernel_)) {
                layout->fail("only portable kernels have layouts; other arrays lie as their "
                             "language has it");
            }
            array.layout = to_text(layout->value());
        } else if (is_portable(kernel_) && array.shape.size() > 1) {
            array.layout = "layout";
        } else if (is_fortran(kernel_) && (array.record || array.lanes > 1)) {
            // Column-major, but for the parts of an element.
            array.layout = std::to_string(rank + 1);
            for (std::size_t d = 1; d <= rank; ++d) {
                array.layout.insert(0, std::to_string(d));
            }
        } else if (is_fortran(kernel_)) {
            array.layout = "column";
        }
    }

    Kernel& kernel_;
    std::vector<Argument>& list_;
    std::optional<ManifestNode> verify_;
    expression::Scope scope_;
    std::optional<ManifestNode> array_node_;
};

} // namespace

void add_lanes(std::vector<Argument>& list, std::size_t position, const ValueType& type,
               const Footprint& room, const std::vector<expression::Expression>& values) {
    const std::int64_t count = std::ssize(values);
    Argument& whole = list[position];
    whole.type = ElementType::u8;
    whole.is_complex = type.is_complex;
    whole.value.emplace("0", expression::Scope{}, values.front().place());
    whole.record = Record{count / type.lanes * room.bytes, room.alignment};
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t offset =
            i / type.lanes * room.bytes + i % type.lanes * element_bytes(type.element);
        list.push_back({.name = fmt::format("{}[{}]", list[position].name, i),
                        .type = type.element,
                        .field = FieldPlace{position, offset},
                        .value = values[i]});
    }
}

void read_arguments(const ManifestNode& root, Kernel& kernel) {
    if (const auto verify = root.find("verify")) {
        verify->allow_only({"reference", "source", "expected", "check", "rtol", "atol"});
    }
    ArgumentReader reader(root, kernel);
    for (const ManifestNode& node : root.at("arguments").items()) {
        reader.read(node);
    }
    if (std::ranges::none_of(kernel.arguments, is_output, &Argument::role)) {
        root.at("arguments")
            .fail(R"(no array has the role "out" or "inout", so no variant could be checked)");
    }
    read_verification(root, kernel);
}

} // namespace crosstune::manifest
