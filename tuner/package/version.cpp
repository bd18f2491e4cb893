// Changing what is hashed here orphans every stored result.
#include "system/hash.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/command_lines.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/package/package.hpp"

#include <algorithm>
#include <bit>

namespace crosstune::package {
namespace {

void add_list(FieldHash& hash, const std::vector<std::string>& items) {
    hash.add(std::to_string(items.size()));
    for (const std::string& item : items) {
        hash.add(item);
    }
}

std::string without_spaces(const expression::Expression& expression) {
    std::string text = expression.text();
    std::erase(text, ' ');
    return text;
}

std::string text_of(const std::optional<expression::Expression>& expression) {
    return expression ? without_spaces(*expression) : "";
}

void add_expressions(FieldHash& hash, const std::vector<expression::Expression>& expressions) {
    std::vector<std::string> texts;
    std::ranges::transform(expressions, std::back_inserter(texts), without_spaces);
    add_list(hash, texts);
}

/// Bit patterns, because a number's text may differ between releases of a library.
void add_numbers(FieldHash& hash, const std::vector<double>& numbers) {
    hash.add(std::to_string(numbers.size()));
    for (const double number : numbers) {
        hash.add(std::to_string(std::bit_cast<std::uint64_t>(number)));
    }
}

void add_fill(FieldHash& hash, const Fill& fill) {
    hash.add(fill.file).add(text_of(fill.formula));
    add_numbers(hash, {fill.low, fill.high});
    if (!fill.bounds.empty()) {
        add_expressions(hash, fill.bounds);
    }
}

void add_argument(FieldHash& hash, const Argument& argument) {
    // A T1 file's bool has always been hashed as a byte.
    hash.add(to_text(argument.type == ElementType::boolean ? ElementType::u8 : argument.type));
    hash.add(text_of(argument.value));
    add_expressions(hash, argument.shape);
    hash.add(to_text(argument.is_filled_output ? Role::out : argument.role));
    hash.add(argument.layout).add(to_text(argument.memory));
    hash.add(argument.memory == Memory::constant ? argument.name : "");
    hash.add(argument.expected ? "expected" : "");
    add_fill(hash, argument.is_filled_output ? Fill{} : argument.fill);
    add_fill(hash, argument.expected.value_or(Fill{}));
    add_numbers(hash, {argument.rtol, argument.atol});
    if (const auto& record = argument.record) {
        hash.add("struct " + std::to_string(record->bytes)).add(record->type_name);
    }
    if (const auto& field = argument.field) {
        hash.add("field " + std::to_string(field->owner)).add(std::to_string(field->offset));
    }
    if (const auto& sampler = argument.sampler) {
        hash.add(to_text(sampler->filter)).add(to_text(sampler->address));
        hash.add(sampler->normalized_coordinates ? "coordinates" : "");
        hash.add(sampler->normalized_values ? "values" : "");
    }
}

void add_stages(FieldHash& hash, const std::vector<Stage>& stages) {
    hash.add(std::to_string(stages.size()));
    for (const Stage& stage : stages) {
        hash.add(text_of(stage.repeat)).add(std::to_string(stage.launches.size()));
        for (const LaunchRule& launch : stage.launches) {
            hash.add(launch.entry).add(text_of(launch.shared_bytes));
            for (const AxisRule& axis : launch.axes) {
                hash.add(text_of(axis.block)).add(text_of(axis.size));
                add_expressions(hash, axis.divisors);
            }
            hash.add(std::to_string(launch.arguments.size()));
            for (const auto& [position, type, value] : launch.arguments) {
                hash.add(std::to_string(position)).add(to_text(type)).add(text_of(value));
            }
        }
    }
}

void add_command(FieldHash& hash, const CommandLines& command) {
    hash.add(std::to_string(command.build.size()));
    for (const CommandLine& line : command.build) {
        add_list(hash, line);
    }
    add_list(hash, command.run);
    add_list(hash, keys_of(command.environment));
    for (const auto& [name, value] : command.environment) {
        hash.add(value);
    }
    const TimeReading time = command.time.value_or(TimeReading{});
    hash.add(time.pattern).add(time.is_rate ? "rate" : "").add(text_of(time.work));
    hash.add(command.check.pattern);
    add_list(hash, command.check.command);
    add_numbers(hash, command.check.expected);
    add_numbers(hash, {time.scale, command.check.rtol, command.check.atol});
    if (!command.folder.empty() || !command.input.empty()) {
        hash.add(command.folder).add(command.input);
    }
}

/// All but the files.
std::string digest_of(const Kernel& kernel) {
    FieldHash hash;
    hash.add(to_text(kernel.language)).add(kernel.entry).add(kernel.init);
    hash.add(is_portable(kernel) ? std::to_string(portable_revision) : "");
    for (const auto* list : {&kernel.sources, &kernel.include_paths, &kernel.library_paths,
                             &kernel.libraries, &kernel.flags}) {
        add_list(hash, *list);
    }
    add_list(hash, keys_of(kernel.problem));
    hash.add(kernel.problem_macros ? "macros" : "").add(to_text(kernel.cache));

    std::vector<std::string> own_parameters = names_of(kernel.parameters);
    std::erase_if(own_parameters,
                  [&](const auto& name) { return is_portable_setting(kernel, name); });
    std::ranges::sort(own_parameters);
    add_list(hash, own_parameters);

    hash.add(std::to_string(kernel.arguments.size()));
    for (const Argument& argument : kernel.arguments) {
        add_argument(hash, argument);
    }
    hash.add(to_text(kernel.answer)).add(kernel.reference).add(kernel.reference_source);
    hash.add(kernel.answer == Answer::default_settings ? to_text(kernel.stated_default) : "");
    hash.add(kernel.check).add(kernel.check_source);
    if (kernel.device) {
        hash.add(kernel.device->follows_kernel_tuner ? "kernel_tuner" : "");
        add_stages(hash, kernel.device->stages);
        add_stages(hash, kernel.device->reference);
    }
    if (is_python(kernel)) {
        hash.add(to_text(kernel.array_library));
    }
    if (kernel.command) {
        add_command(hash, *kernel.command);
    }
    if (!kernel.code.empty()) {
        hash.add(kernel.code);
    }
    return hash.hex();
}

} // namespace

std::string verification_of(const Kernel& kernel) {
    std::vector<std::string> parts;
    if (kernel.answer == Answer::default_settings || !kernel.check.empty() || kernel.command) {
        parts.emplace_back(kernel.command ? "command" : to_text(kernel.answer));
    }
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        for (const auto& [key, stated] :
             {std::pair{"rtol", array.states_rtol}, {"atol", array.states_atol}}) {
            if (is_output(array.role) && !stated) {
                parts.push_back("fitted " + std::string(key) + " " + std::to_string(i));
            }
        }
        if (array.is_filled_output) {
            FieldHash hash;
            add_fill(hash, array.fill);
            parts.push_back("fill " + std::to_string(i) + " " + hash.hex(8));
        }
    }
    for (const Parameter& parameter : kernel.parameters) {
        if (!parameter.is_used) {
            parts.push_back("without " + parameter.name);
        }
    }
    return join(parts);
}

std::string version_of(const Package& package) {
    FieldHash hash;
    const std::string digest = digest_of(package.kernel);
    hash.add(digest);
    // A back end with only its own values changes nothing, as a wider list does not.
    for (const auto& [backend, on_backend] : package.kernel.by_backend) {
        if (const std::string own = digest_of(*on_backend); own != digest) {
            hash.add(to_text(backend)).add(own);
        }
    }

    // Paths are taken from the manifest's folder, so that moving or renaming it changes nothing.
    const auto folder = (std::filesystem::path("/") / package.bundle.manifest).parent_path();
    std::map<std::string, const std::string*> files;
    for (const auto& [path, content] : package.bundle.files) {
        if (path != package.bundle.manifest) {
            files[(std::filesystem::path("/") / path).lexically_relative(folder)] = &content;
        }
    }
    // The digest has their names, and it is the same version whether or not they travel with it.
    for (const Kernel* on_backend : kernels_by_backend(package.kernel)) {
        for (const NamedFile& file : named_files(*on_backend)) {
            if (file.may_be_on_node) {
                files.erase(file.path);
            }
        }
    }
    for (const auto& [path, content] : files) {
        hash.add(path).add(*content);
    }
    return hash.hex(16);
}

} // namespace crosstune::package
