// CUDA, HIP and OpenCL: turns a variant into the list of its launches.
#include "agent/backends/python/python_calls.hpp"
#include "agent/backends/runtime.hpp"
#include "system/shared_library.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"

#include <crosstune/device/shape.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {
namespace {

struct LoadedCode {
    Module module;
    std::vector<DeviceFunction> functions;
    /// A portable kernel's launches, by the address that each reports.
    std::map<const void*, const DeviceFunction*> by_site;

    [[nodiscard]] const DeviceFunction& named(const std::string& name) const {
        return *std::ranges::find(functions, name,
                                  [](const DeviceFunction& one) { return one.entry.name; });
    }
};

/// A mismatch would be read as garbage, or crash the driver.
void check_parameters(const DeviceLaunch& launch) {
    const DeviceEntry& entry = launch.function->entry;
    if (entry.parameter_bytes.size() != launch.values.size()) {
        throw VariantFault(Status::compile_error,
                           fmt::format("{} has {} parameters, and is given {} arguments",
                                       entry.name, entry.parameter_bytes.size(),
                                       launch.values.size()));
    }
    for (std::size_t i = 0; i < launch.values.size(); ++i) {
        const std::int64_t given = std::ssize(launch.values[i].bytes);
        if (entry.parameter_bytes[i] != 0 && entry.parameter_bytes[i] != given) {
            throw VariantFault(Status::compile_error,
                               fmt::format("parameter {} of {} has {} bytes, and its argument {}",
                                           i + 1, entry.name, entry.parameter_bytes[i], given));
        }
    }
}

void check_resources(const DeviceLaunch& launch, platform::DeviceLimits limits) {
    Geometry needs = launch.geometry;
    needs.shared_bytes += launch.function->static_shared_bytes;
    for (const LaunchValue& value : launch.values) {
        needs.shared_bytes += value.local_bytes;
    }
    limits.threads = std::min(limits.threads, launch.function->most_threads);
    if (const auto excess = platform::beyond_limits(needs, limits)) {
        throw VariantFault(Status::unsupported, "as it was compiled, it " + *excess);
    }
}

class DeviceRunner : public Runner {
public:
    DeviceRunner(const Kernel& kernel, const Order& opening, std::unique_ptr<Device> device)
        : kernel_(kernel), opening_(opening), device_(std::move(device)) {
        device_->load_tools(read_device_code(opening.tools));
    }

    arrays::DeviceMemory* memory_for(const Argument& /*array*/, const Shape& /*shape*/) override {
        return device_.get();
    }

    Call bind(const Order& order, Callee callee, const Binding& binding) override {
        if (is_python(kernel_)) {
            return python_call(kernel_, opening_, order.settings, callee, binding,
                               [this](const PythonFunction::Run& run, int times) {
                                   return device_->run_from_host([&run] { run(1); }, times);
                               });
        }
        if (kernel_.device && is_host_call(stages_of(callee))) {
            return bind_host_entry(order.library, binding);
        }
        LoadedCode& code = load(order.library);
        auto launches = kernel_.device ? native_launches(code, order.settings, callee, binding)
                                       : planned_launches(code, order.settings, binding);
        for (const DeviceLaunch& launch : launches) {
            check_parameters(launch);
            check_resources(launch, device_->info().limits);
        }
        return [this, launches = std::move(launches)](int times) {
            return device_->run(launches, times);
        };
    }

    void flush_caches(const Binding& /*binding*/) override {
        device_->flush_cache(device_->info());
    }

    void set_alone(bool alone) override { device_->set_alone(alone); }

private:
    LoadedCode& load(const std::string& file) {
        if (!loaded_.contains(file)) {
            const DeviceCode code = read_device_code(file);
            LoadedCode loaded{.module = device_->load(code.image)};
            for (const DeviceEntry& entry : code.entries) {
                loaded.functions.push_back(device_->function(loaded.module, entry));
            }
            loaded_[file] = std::move(loaded);
        }
        return loaded_[file];
    }

    [[nodiscard]] const std::vector<Stage>& stages_of(Callee callee) const {
        return callee == Callee::variant ? kernel_.device->stages : kernel_.device->reference;
    }

    void* texture_of(std::size_t position, const Binding& binding) {
        const Argument& array = kernel_.arguments[position];
        const auto& operand = binding.arrays[position];
        std::erase_if(textures_, [](const auto& entry) { return entry.first.expired(); });
        if (!textures_.contains(operand)) {
            const Shape& shape = binding.instance.arguments[position].shape;
            textures_[operand] = device_->make_texture(
                {array.type, static_cast<std::size_t>(array.lanes),
                 std::vector<std::size_t>(shape.rbegin() + (array.lanes > 1 ? 1 : 0), shape.rend()),
                 array.sampler, operand->host_bytes(), operand->handle().data});
        }
        return textures_.at(operand).get();
    }

    LaunchValue value_of(std::size_t position, const Binding& binding) {
        if (const Argument& array = kernel_.arguments[position]; array.memory == Memory::local) {
            return {.local_bytes =
                        binding.instance.arguments[position].elements * element_bytes(array.type)};
        }
        return {argument_bytes(kernel_, binding.instance, position, [&](std::size_t i) {
            const array_handle handle = binding.arrays[i]->handle();
            const bool is_texture = kernel_.arguments[i].memory == Memory::texture;
            return (kernel_.device ? launch_value(is_texture ? texture_of(i, binding) : handle.data)
                                   : launch_value(handle))
                .bytes;
        })};
    }

    /// The generated entry returns the runtime's text for an error, and sets `is_refusal` if that
    /// is a launch that the device cannot take.
    Call bind_host_entry(const std::string& file, const Binding& binding) {
        const char* (*entry)(void** arguments, bool* is_refusal) =
            SharedLibrary({file})["crosstune_entry"];
        const auto arguments = std::make_shared<ArgumentList>();
        for (const ArgumentRule& rule : usual_arguments(kernel_)) {
            arguments->add(value_of(rule.position, binding).bytes);
        }
        const auto call = [entry, arguments] {
            bool is_refusal = false;
            if (const char* error = entry(arguments->addresses(), &is_refusal)) {
                throw VariantFault(is_refusal ? Status::unsupported : Status::crash,
                                   std::string("the runtime reports: ") + error);
            }
        };
        return [this, call](int times) { return device_->run_from_host(call, times); };
    }

    std::vector<DeviceLaunch> native_launches(const LoadedCode& code, const Settings& settings,
                                              Callee callee, const Binding& binding) {
        for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
            if (kernel_.arguments[i].memory == Memory::constant) {
                device_->set_constant(code.module, kernel_.arguments[i].name,
                                      binding.arrays[i]->host_bytes());
            }
        }
        std::vector<DeviceLaunch> launches;
        for (const Launch& launch :
             launches_of(stages_of(callee), kernel_, opening_.problem, settings)) {
            DeviceLaunch& added = launches.emplace_back();
            added = {&code.named(launch.entry), launch.geometry};
            for (const auto& [position, type, scalar] : launch.arguments) {
                added.values.push_back(scalar ? LaunchValue{scalar_bytes(type, *scalar)}
                                              : value_of(position, binding));
            }
        }
        return launches;
    }

    static DeviceLaunch work_launch(const DeviceFunction& function, const planned_launch& planned,
                                    const void* site) {
        const std::string work(reinterpret_cast<const char*>(planned.work),
                               function.entry.parameter_bytes.at(0));
        return {&function, {}, {LaunchValue{work}, launch_value(site)}};
    }

    void identify_launches(LoadedCode& code) {
        const arrays::Buffer answer = device_->allocate(sizeof(void*));
        for (const DeviceFunction& function : code.functions) {
            if (function.entry.name.empty()) {
                device_->run({work_launch(function, {}, answer.get())}, 1);
                const void* site = nullptr;
                device_->download(std::as_writable_bytes(std::span(&site, 1)), answer);
                code.by_site[site] = &function;
            }
        }
    }

    /// Runs the kernel's entry on one thread, and again if the plan needed more room.
    std::vector<planned_launch> make_plan(const LoadedCode& code, const Binding& binding) {
        const arrays::Buffer header = device_->allocate(sizeof(plan));
        DeviceLaunch planning{&code.named("crosstune_plan"), {}, {launch_value(header.get())}};
        for (const ArgumentRule& rule : usual_arguments(kernel_)) {
            planning.values.push_back(value_of(rule.position, binding));
        }
        check_parameters(planning);
        for (;;) {
            const arrays::Buffer list = device_->allocate(plan_room_ * sizeof(planned_launch));
            plan state{static_cast<planned_launch*>(list.get()), plan_room_, 0};
            device_->upload(header, std::as_bytes(std::span(&state, 1)));
            device_->run({planning}, 1);
            device_->download(std::as_writable_bytes(std::span(&state, 1)), header);
            if (state.count > max_launches) {
                throw VariantFault(Status::unsupported,
                                   fmt::format("one call makes {} launches, and the limit is {}",
                                               state.count, max_launches));
            }
            if (state.count <= plan_room_) {
                std::vector<planned_launch> launches(state.count);
                device_->download(std::as_writable_bytes(std::span(launches)), list);
                return launches;
            }
            plan_room_ = state.count;
        }
    }

    std::vector<DeviceLaunch> planned_launches(LoadedCode& code, const Settings& settings,
                                               const Binding& binding) {
        if (code.by_site.empty()) {
            identify_launches(code);
        }
        const launch_settings launch = launch_of(settings);
        std::vector<DeviceLaunch> launches;
        for (const planned_launch& planned : make_plan(code, binding)) {
            const auto function = code.by_site.find(planned.site);
            if (function == code.by_site.end()) {
                throw Error("the plan has a launch that the compiled code lacks");
            }
            const launch_shape shape =
                shape_of(planned, launch, device_->info().limits.grid.data());
            Geometry& geometry =
                launches.emplace_back(work_launch(*function->second, planned, nullptr)).geometry;
            std::ranges::copy(shape.grid, geometry.grid.begin());
            std::ranges::copy(shape.block, geometry.block.begin());
        }
        return launches;
    }

    const Kernel& kernel_;
    const Order& opening_;
    std::unique_ptr<Device> device_;
    std::map<std::string, LoadedCode> loaded_;
    std::map<std::weak_ptr<arrays::Operand>, std::shared_ptr<void>, std::owner_less<>> textures_;
    std::int64_t plan_room_ = 16;
};

} // namespace

std::unique_ptr<Runner> DeviceRuntime::make_runner(const Kernel& kernel,
                                                   const Order& opening) const {
    return std::make_unique<DeviceRunner>(kernel, opening, open(*opening.device));
}

} // namespace crosstune::backends
