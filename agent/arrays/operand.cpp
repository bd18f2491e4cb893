#include "agent/arrays/operand.hpp"

namespace crosstune::arrays {

Operand::Operand(const Argument& argument, std::unique_ptr<Array> array, const std::byte* input,
                 DeviceMemory* memory)
    : argument_(argument), host_(std::move(array)), input_(input), memory_(memory) {
    if (starts_filled(argument)) {
        host_->load(input_);
    }
    if (memory_ == nullptr) {
        return;
    }
    const std::span<std::byte> guarded = host_->guarded();
    guarded_ = memory_->allocate(guarded.size());
    elements_ = memory_->part(guarded_, host_bytes().data() - guarded.data(), host_bytes());
    if (argument.role == Role::in) {
        memory_->upload(guarded_, guarded);
        accepted_ = {memory_->fingerprint(guarded_, guarded.size())};
    } else {
        initial_ = memory_->allocate(guarded.size());
        memory_->upload(initial_, guarded);
        reset();
    }
}

std::span<std::byte> Operand::host_bytes() const {
    return {static_cast<std::byte*>(host_->handle()->data), host_->bytes()};
}

array_handle Operand::handle() const {
    array_handle handle = *host_->handle();
    handle.data = is_on_device() ? elements_.get() : handle.data;
    return handle;
}

void Operand::reset() {
    if (argument_.role == Role::in || is_interleaved(argument_)) {
        return;
    }
    if (is_on_device()) {
        memory_->copy(guarded_, initial_, host_->guarded().size());
    } else if (starts_filled(argument_)) {
        host_->load(input_);
    } else {
        host_->poison();
    }
}

void Operand::restore() {
    if (argument_.role == Role::inout && is_on_device()) {
        reset();
    } else if (argument_.role == Role::inout && !is_interleaved(argument_)) {
        host_->restore(input_);
    }
}

Operand::Content Operand::fetch() {
    if (!is_on_device()) {
        return Content::to_judge;
    }
    fetched_ = memory_->fingerprint(guarded_, host_->guarded().size());
    if (accepted_.contains(fetched_)) {
        return Content::judged;
    }
    if (argument_.role == Role::in) {
        return Content::changed_input;
    }
    memory_->download(host_->guarded(), guarded_);
    return Content::to_judge;
}

void Operand::accept() { accepted_.insert(fetched_); }

} // namespace crosstune::arrays
