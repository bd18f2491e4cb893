#include "agent/backends/runtime.hpp"

#include "agent/backends/description.hpp"

namespace crosstune::backends {

const Runtime& runtime_of(Backend backend) {
    static const auto runtimes = []<std::size_t... Row>(std::index_sequence<Row...>) {
        return std::array<std::unique_ptr<Runtime>, sizeof...(Row)>{
            make_runtime<backend_table[Row].backend>()...};
    }(std::make_index_sequence<backend_table.size() - 1>());
    if (backend == Backend::unknown) {
        throw InputError("backend: that one is only for imported results");
    }
    return *runtimes.at(static_cast<std::size_t>(backend));
}

const DeviceRuntime& device_runtime_of(Backend backend) {
    if (!launches_kernels(backend)) {
        throw InputError(to_text(backend) + " has no devices of its own");
    }
    return static_cast<const DeviceRuntime&>(runtime_of(backend));
}

std::vector<platform::LocalPlatform> DeviceRuntime::platforms(const PlatformSearch& search) const {
    const platform::DeviceList list = search.devices(search.config.backend);
    if (list.devices.empty()) {
        throw InputError(list.obstacle);
    }
    std::vector<platform::LocalPlatform> found = on_devices(search.local, search.config, list);
    for (platform::LocalPlatform& local : found) {
        local = described(local, search.node, search.config);
    }
    return found;
}

} // namespace crosstune::backends
