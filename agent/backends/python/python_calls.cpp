#include "agent/backends/python/python_calls.hpp"

#include "tuner/kernel/python/python_files.hpp"

#include <fmt/core.h>

#include <numeric>

namespace crosstune::backends {
namespace {

std::vector<std::string> python_files_of(const Kernel& kernel, Callee callee) {
    return callee == Callee::variant ? python_files_of_entry(kernel)
           : callee == Callee::init  ? python_files_of_init(kernel)
                                     : python_files_of_reference(kernel);
}

std::vector<std::string> in_workspace(std::vector<std::string> files, const Order& opening) {
    for (std::string& file : files) {
        file = (std::filesystem::path(opening.manifest).parent_path() / file).lexically_normal();
    }
    return files;
}

PythonArgument python_array(const Argument& array, Shape shape, const void* data) {
    return {.name = array.name,
            .type = to_text(array.type),
            .is_complex = array.is_complex,
            .shape = std::move(shape),
            .address = reinterpret_cast<std::int64_t>(data),
            .is_output = is_output(array.role)};
}

PythonArgument python_scalar(const Kernel& kernel, const Binding& binding, std::size_t position) {
    const Argument& scalar = kernel.arguments[position];
    // A complex number is a struct, whose first field follows it.
    const Argument& part = kernel.arguments[position + (scalar.is_complex ? 1 : 0)];
    PythonArgument passed{scalar.name, to_text(part.type), scalar.is_complex};
    for (const char byte : argument_bytes(kernel, binding.instance, position, [&](std::size_t i) {
             return launch_value(binding.arrays[i]->handle().data).bytes;
         })) {
        passed.value += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    return passed;
}

} // namespace

bool is_in_python(const Kernel& kernel, Callee callee) {
    return !python_files_of(kernel, callee).empty();
}

Call python_call(const Kernel& kernel, const Order& opening, const Settings& settings,
                 Callee callee, const Binding& binding, PythonTimer timer) {
    PythonRequest request{.files = in_workspace(python_files_of(kernel, callee), opening),
                          .function = callee == Callee::init ? kernel.init : kernel.reference};
    if (callee == Callee::variant) {
        request.function = kernel.entry;
        request.settings = settings;
        request.arrays = to_text(kernel.array_library);
        request.device = launches_kernels(opening.backend) ? to_text(opening.backend) : "";
    }
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        if (argument.field) {
            continue;
        }
        if (argument.value) {
            request.arguments.push_back(python_scalar(kernel, binding, i));
        } else if (const auto& array = binding.arrays[i]) {
            request.arguments
                .emplace_back(python_array(argument, binding.instance.arguments[i].shape,
                                           array->handle().data))
                .is_column_major = is_fortran(kernel) && !argument.record;
        }
    }
    return [function = PythonFunction(request), timer = std::move(timer)](int times) {
        Nanoseconds took{};
        function.with_calls([&](const PythonFunction::Run& run) { took = timer(run, times); });
        return took;
    };
}

bool passes_python_check(const Kernel& kernel, const Order& opening, const Argument& output,
                         Shape shape, std::pair<const void*, const void*> got_and_expected,
                         std::int64_t count) {
    if (std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()) != count) {
        shape = {count};
    }
    return PythonFunction({.files = in_workspace(python_files_of_check(kernel), opening),
                           .function = kernel.check,
                           .arguments = {python_array(output, shape, got_and_expected.first),
                                         python_array(output, shape, got_and_expected.second)}})
        .passes();
}

} // namespace crosstune::backends
