#include "agent/worker/operand_pool.hpp"

#include "tuner/kernel/portable/portable_settings.hpp"

namespace crosstune::worker {

backends::Binding OperandPool::bind(backends::Runner& runner, backends::Callee callee,
                                    const Settings& settings) {
    backends::Binding binding{.instance = instantiate(kernel_, opening_.problem, settings)};
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        const Argument& array = kernel_.arguments[i];
        if (array.value || array.memory == Memory::local ||
            (is_interleaved(array) && !is_output(array.role))) {
            binding.arrays.emplace_back();
            continue;
        }
        const std::string layout = !is_portable(kernel_) ? array.layout
                                   : callee == backends::Callee::variant
                                       ? layout_of(array, settings)
                                       : "row";
        const Shape& shape = binding.instance.arguments[i].shape;
        const Key key{i, shape,
                      place(parse_layout(layout, shape.size()), shape, element_bytes(array.type)),
                      is_interleaved(array) ? nullptr : runner.memory_for(array, shape)};
        const auto found = operands_.find(key);
        binding.arrays.push_back(found != operands_.end()
                                     ? found->second
                                     : make(key, callee, binding.instance.memory_bytes));
    }
    return binding;
}

std::shared_ptr<arrays::Operand> OperandPool::make(const Key& key, backends::Callee callee,
                                                   double needed_bytes) {
    const std::size_t position = std::get<0>(key);
    for (const auto& [other, operand] : operands_) {
        needed_bytes +=
            static_cast<double>(operand->host().bytes() * (operand->is_on_device() ? 2 : 1));
    }
    if (needed_bytes > 0.5 * static_cast<double>(opening_.memory_bytes)) {
        std::erase_if(operands_,
                      [&](const auto& entry) { return std::get<0>(entry.first) == position; });
    }
    const Argument& argument = kernel_.arguments[position];
    auto operand = std::make_shared<arrays::Operand>(
        argument,
        std::make_unique<arrays::Array>(argument, position, std::get<Shape>(key),
                                        std::get<Placement>(key), opening_.cores),
        data_.input(position), std::get<arrays::DeviceMemory*>(key));
    if (argument.role == Role::in && callee != backends::Callee::init) {
        operand->host().make_read_only();
    }
    return operands_[key] = operand;
}

} // namespace crosstune::worker
