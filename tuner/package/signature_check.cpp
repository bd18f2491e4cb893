#include "tuner/package/signature_check.hpp"

#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/python/python_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::package {
namespace {

class Checker {
public:
    explicit Checker(const Package& package) : package_(package) {}

    void check(const std::string& function, const std::vector<Passed>& arguments, bool on_device,
               const std::vector<std::string>& sources = {}) {
        if (function.empty() || !checked_.emplace(function, names_of(arguments)).second) {
            return;
        }
        // Other definitions may be for other back ends, or under an #if that does not hold.
        std::optional<std::string> fault;
        for (const Signature& signature : signatures_of(package_, sources, function)) {
            const auto own = misfit(function, signature, arguments, on_device);
            if (!own) {
                compare_names(function, signature, arguments);
                return;
            }
            fault = fault ? fault : own;
        }
        if (fault) {
            throw InputError(package_.kernel.origin + ": arguments: " + *fault);
        }
    }

    /// A kernel that is given no grid would be taken for a host function.
    void check_host_entry(const std::string& function,
                          const std::vector<std::string>& sources) const {
        const std::vector<Signature> found = signatures_of(package_, sources, function);
        if (!found.empty() && std::ranges::all_of(found, &Signature::is_gpu_kernel)) {
            throw InputError(fmt::format(
                R"({}: {} is a __global__ function, so give either "grid", in blocks, or )"
                R"("problem_size", in points)",
                package_.kernel.origin, function));
        }
    }

    std::vector<std::string> warnings;

private:
    void compare_names(const std::string& function, const Signature& signature,
                       const std::vector<Passed>& arguments) {
        const std::vector<std::string> taken = names_of(signature.parameters);
        const std::vector<std::string> given = names_of(arguments);
        if (taken != given && std::ranges::is_permutation(taken, given)) {
            warnings.push_back(fmt::format("{}: arguments: they are passed as {}, and {} calls "
                                           "them {}; is their order right?",
                                           package_.kernel.origin, join(given), function,
                                           join(taken)));
        }
    }

    const Package& package_;
    std::set<std::pair<std::string, std::vector<std::string>>> checked_;
};

/// The numbers that are the struct's own fields, by their last names.
std::vector<std::pair<std::string, const Argument*>> plain_fields(const Kernel& kernel,
                                                                  std::size_t owner) {
    std::vector<std::pair<std::string, const Argument*>> fields;
    const std::string start = kernel.arguments[owner].name + ".";
    for (const Argument& argument : kernel.arguments) {
        if (argument.name.starts_with(start) && is_identifier(argument.name.substr(start.size()))) {
            fields.emplace_back(argument.name.substr(start.size()), &argument);
        }
    }
    return fields;
}

/// What is wrong if the members have the fields' names. Empty if they fit.
std::optional<std::string>
misfit_of_fields(const std::vector<std::pair<std::string, const Argument*>>& fields,
                 const std::vector<DeclaredParameter>& members) {
    std::vector<std::string> order = names_of(members);
    std::erase_if(order, [&](const std::string& name) { return !contains(keys_of(fields), name); });
    if (order.size() != fields.size() || 2 * order.size() <= members.size()) {
        return std::nullopt;
    }
    if (order != keys_of(fields)) {
        return fmt::format("its fields are {}, and the source has them as {}",
                           join(keys_of(fields)), join(order));
    }
    for (const auto& [name, field] : fields) {
        const DeclaredParameter& member =
            *std::ranges::find(members, name, &DeclaredParameter::name);
        if (member.type && !member.type->is_pointer && !field->record &&
            !fits({name, field->type, Value(std::int64_t{1})}, *member.type, true)) {
            return fmt::format(R"(its field {} has the type {}, and the source has "{}")", name,
                               to_text(field->type), member.text);
        }
    }
    return "";
}

/// A compiler sees only whether the size is right. Any struct with those names that fits will do.
void check_structs(const Package& package) {
    const Kernel& kernel = package.kernel;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const auto fields = kernel.arguments[i].record ? plain_fields(kernel, i)
                                                       : decltype(plain_fields(kernel, i)){};
        std::set<std::string> verdicts;
        for (const auto& [path, content] : package.bundle.files) {
            if (fields.empty() || contains(content, '\0')) {
                continue;
            }
            for (const std::vector<DeclaredParameter>& members : structs_in(content)) {
                if (const auto verdict = misfit_of_fields(fields, members)) {
                    verdicts.insert(*verdict);
                }
            }
        }
        if (!verdicts.empty() && !verdicts.contains("")) {
            throw InputError(fmt::format(R"({}: arguments: "{}": {})", kernel.origin,
                                         kernel.arguments[i].name, *verdicts.begin()));
        }
    }
}

} // namespace

std::vector<Passed> each_argument(const Kernel& kernel, const Problem& problem,
                                  const Settings& settings) {
    const Instance instance = instantiate(kernel, problem, settings);
    std::vector<Passed> all;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        all.push_back({argument.name, argument.type,
                       argument.value ? std::optional(instance.arguments[i].scalar) : std::nullopt,
                       argument.role == Role::scratch,
                       argument.record ? std::optional(argument.record->bytes) : std::nullopt,
                       argument.memory == Memory::texture});
    }
    return all;
}

std::vector<Passed> passed_to_host(const Kernel& kernel, const std::vector<Passed>& each) {
    std::vector<Passed> passed;
    for (std::size_t i = 0; i < each.size(); ++i) {
        if (!kernel.arguments[i].field) {
            passed.emplace_back(each[i]).is_texture = false;
        }
    }
    return passed;
}

std::vector<Passed> passed_in(const Launch& launch, const std::vector<Passed>& each) {
    std::vector<Passed> passed;
    for (const auto& [position, type, scalar] : launch.arguments) {
        passed.push_back(scalar
                             ? Passed{fmt::format("argument {}", passed.size() + 1), type, scalar}
                             : each[position]);
    }
    return passed;
}

std::vector<Signature> signatures_of(const Package& package,
                                     const std::vector<std::string>& sources,
                                     const std::string& function) {
    const std::string name = trim(split(function.substr(0, function.find('<')), ':').back());
    std::vector<Signature> signatures;
    for (const std::string& source : sources) {
        std::ranges::copy(signatures_in(package.file(source), name),
                          std::back_inserter(signatures));
    }
    if (!signatures.empty()) {
        return signatures;
    }
    for (const auto& [path, content] : package.bundle.files) {
        if (path != package.bundle.manifest && !contains(content, '\0') &&
            content.find(name) != std::string::npos) {
            std::ranges::copy(signatures_in(content, name), std::back_inserter(signatures));
        }
    }
    return signatures;
}

std::optional<std::string> misfit(const std::string& function, const Signature& signature,
                                  const std::vector<Passed>& arguments, bool on_device) {
    const std::vector<DeclaredParameter>& parameters = signature.parameters;
    const std::size_t common = std::min(parameters.size(), arguments.size());
    for (std::size_t i = 0; i < common; ++i) {
        const DeclaredParameter& parameter = parameters[i];
        if (parameter.type && (!fits(arguments[i], *parameter.type, on_device) ||
                               (parameter.is_pointer_to_pointer && !arguments[i].value &&
                                !arguments[i].is_scratch))) {
            return fmt::format(R"({}, does not fit parameter {} of {}, "{}")",
                               describe(arguments[i]), i + 1, function, parameter.text);
        }
    }
    if ((parameters.size() > common && (on_device || !parameters[common].has_default)) ||
        (signature.is_whole && arguments.size() > common)) {
        return fmt::format("{} has {}{} parameters, and is given {} arguments: {}", function,
                           signature.is_whole ? "" : "at least ", parameters.size(),
                           arguments.size(),
                           parameters.size() > common
                               ? fmt::format(R"(none is for "{}")", parameters[common].text)
                               : fmt::format(R"(no parameter takes "{}")", arguments[common].name));
    }
    return std::nullopt;
}

std::vector<std::string> check_signatures(const Package& package, const Problem& problem,
                                          const Settings& settings) {
    Checker checker(package);
    const Kernel& kernel = package.kernel;
    if (kernel.command || is_fortran(kernel) || is_python(kernel)) {
        return {};
    }
    check_structs(package);
    const std::vector<Passed> each = each_argument(kernel, problem, settings);
    const std::vector<Passed> all = passed_to_host(kernel, each);
    if (kernel.device) {
        for (const auto* stages : {&kernel.device->stages, &kernel.device->reference}) {
            const auto sources =
                stages == &kernel.device->stages ? kernel.sources : std::vector<std::string>{};
            for (const Launch& launch : launches_of(*stages, kernel, problem, settings)) {
                if (is_host_call(*stages)) {
                    checker.check_host_entry(launch.entry, sources);
                }
                checker.check(launch.entry, passed_in(launch, each), !is_host_call(*stages),
                              sources);
            }
        }
    } else if (!is_portable(kernel)) {
        checker.check(kernel.entry, all, false);
    }
    if (!is_python_file(kernel.reference_source)) {
        checker.check(kernel.init, all, false);
        checker.check(kernel.reference, all, false);
    }
    return checker.warnings;
}

} // namespace crosstune::package
