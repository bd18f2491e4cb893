#include "agent/worker/session.hpp"

#include "agent/arrays/interleaving.hpp"
#include "agent/backends/python/python_calls.hpp"
#include "agent/backends/runtime.hpp"
#include "agent/monitor/gauges.hpp"
#include "agent/worker/answers/tolerances.hpp"
#include "agent/worker/conversion_cost.hpp"
#include "agent/worker/profiling.hpp"
#include "system/shared_library.hpp"
#include "tuner/kernel/python/python_files.hpp"
#include "tuner/manifest/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::worker {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

/// Clocks ramp up, and pages and threads settle, before a worker's first sample.
constexpr auto device_warm_up = 250ms;
constexpr auto process_warm_up = 10ms;
/// Shorter calls are repeated within a sample, so that the clock's own cost does not show.
constexpr auto shortest_sample = 200us;
constexpr int max_calls_per_sample = 2000;
/// A longer call gains nothing from caches that the one before it left warm.
constexpr auto warm_up_below = 100ms;

/// Tells the agent that user code is running.
class Watched {
public:
    explicit Watched(CallWatch& watch) : watch_(watch) {
        watch_.started_ns = std::chrono::nanoseconds(Steady::now().time_since_epoch()).count();
    }
    Watched(const Watched&) = delete;
    Watched& operator=(const Watched&) = delete;
    ~Watched() { watch_.started_ns = 0; }

private:
    CallWatch& watch_;
};

} // namespace

Session::Session(backends::Order opening, int data_fd, CallWatch& watch)
    : opening_(std::move(opening)), watch_(watch),
      kernel_(kernel_on(manifest::parse_kernel(read_file(opening_.manifest), "kernel.json"),
                        opening_.backend)),
      instance_(instantiate(kernel_, opening_.problem, opening_.settings)), data_fd_(data_fd),
      data_(kernel_, instance_, data_fd), host_(backends::make_host_runner(kernel_, opening_)),
      operands_(kernel_, opening_, data_) {}

Session::Bound Session::bind(const backends::Order& order, backends::Callee callee) {
    const bool on_host = opening_.backend == host_backend || order.library.empty() ||
                         callee == backends::Callee::init;
    if (!on_host && !device_) {
        device_ = backends::runtime_of(opening_.backend).make_runner(kernel_, opening_);
    }
    backends::Runner& runner = on_host ? *host_ : *device_;
    auto binding =
        std::make_unique<backends::Binding>(operands_.bind(runner, callee, order.settings));
    const Watched watched(watch_);
    backends::Call call = runner.bind(order, callee, *binding);
    Bound bound{runner, std::move(binding), std::move(call)};
    if (callee == backends::Callee::variant && is_python(kernel_)) {
        make_first_call(bound, order.settings);
    }
    return bound;
}

void Session::make_first_call(const Bound& bound, const Settings& settings) {
    if (last_call_.contains(settings)) {
        return;
    }
    for (const auto& array : bound.binding->arrays) {
        if (array) {
            array->reset();
        }
    }
    invoke(bound);
    last_call_[settings] = shortest_sample;
}

backends::Nanoseconds Session::invoke(const Bound& bound, int times) {
    const Watched watched(watch_);
    return std::max<backends::Nanoseconds>(bound.call(times), 1ns);
}

std::vector<std::size_t> Session::invoke_checked(const Bound& bound, const Settings& settings) {
    const auto& arrays = bound.binding->arrays;
    for (const auto& array : arrays) {
        if (array) {
            array->reset();
        }
    }
    last_call_[settings] = invoke(bound);
    std::vector<std::size_t> to_judge;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (const Argument& array = kernel_.arguments[i]; is_interleaved(array)) {
            if (arrays[i] && contains(to_judge, array.field->owner)) {
                to_judge.push_back(i);
            }
            continue;
        }
        const auto content = arrays[i] ? arrays[i]->fetch() : arrays::Operand::Content::judged;
        if (content == arrays::Operand::Content::changed_input) {
            throw MemoryDamaged(fmt::format(R"(wrote to {}, which has the role "in", or beside it)",
                                            kernel_.arguments[i].name));
        }
        if (content == arrays::Operand::Content::to_judge) {
            if (const auto fault = arrays[i]->host().check_guards()) {
                throw MemoryDamaged(*fault);
            }
            to_judge.push_back(i);
            if (kernel_.arguments[i].record && is_output(kernel_.arguments[i].role)) {
                separate_fields(*bound.binding, i);
            }
        }
    }
    return to_judge;
}

void Session::separate_fields(const backends::Binding& binding, std::size_t position) const {
    const arrays::Array& whole = binding.arrays[position]->host();
    std::vector<std::byte> structs(whole.bytes());
    whole.store(structs.data());
    for (std::size_t i = position + 1;
         i < kernel_.arguments.size() && is_interleaved(kernel_.arguments[i]); ++i) {
        if (const auto& field = binding.arrays[i]) {
            arrays::InterleavedField(kernel_, i, binding.instance.arguments[i].elements)
                .extract(structs.data(), field->host_bytes().data());
        }
    }
}

bool Session::was_written(std::size_t position, const arrays::Array& array) const {
    const Argument& argument = kernel_.arguments[position];
    return argument.record ? !array.equals(data_.input(position))
                           : is_interleaved(argument) || array.was_written();
}

void Session::run_init(const backends::Order& order) {
    const Bound init = bind(order, backends::Callee::init);
    try {
        invoke_checked(init, order.settings);
    } catch (const backends::VariantFault& fault) {
        throw Error(kernel_.init + " " + fault.what());
    }
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (const auto& array = init.binding->arrays[i];
            array && is_input(kernel_.arguments[i].role)) {
            array->host().store(data_.input(i));
        }
    }
    data_.separate_inputs();
    operands_.clear();
}

Session::Bound Session::bind_answer(const backends::Order& order) {
    return bind(order, kernel_.answer == Answer::reference ? backends::Callee::reference
                                                           : backends::Callee::variant);
}

Reply Session::prepare(const backends::Order& order) {
    data_.fill(std::filesystem::path(opening_.manifest).parent_path(), opening_.problem,
               opening_.cores);
    if (!kernel_.init.empty()) {
        run_init(order);
    }
    if (computes_answer(kernel_)) {
        const Bound answer = bind_answer(order);
        for (const std::size_t i : invoke_checked(answer, order.settings)) {
            const Argument& argument = kernel_.arguments[i];
            const arrays::Array& array = answer.binding->arrays[i]->host();
            if (argument.role == Role::out && !was_written(i, array)) {
                return {.status = Status::wrong_result,
                        .message = "wrote nothing to the output " + argument.name};
            }
            if (is_output(argument.role)) {
                array.store(data_.expected(i));
            }
        }
    }
    if (!order.answer_folder.empty()) {
        write_answer(order.answer_folder);
        return {};
    }
    Reply reply;
    const Tolerances tolerances(kernel_, instance_, data_);
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (is_checked(kernel_, kernel_.arguments[i])) {
            data_.comparison(i) = tolerances.fitted(i);
            if (auto warning = tolerances.warning(i)) {
                reply.warnings.push_back(std::move(*warning));
            }
        }
    }
    return reply;
}

void Session::write_answer(const std::filesystem::path& folder) const {
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (const Argument& array = kernel_.arguments[i];
            is_checked(kernel_, array) && !is_interleaved(array)) {
            const auto bytes = instance_.arguments[i].elements * element_bytes(array.type);
            std::string name = array.name + ".bin";
            std::ranges::replace(name, '/', '_');
            write_file(folder / name, {reinterpret_cast<const char*>(data_.expected(i)),
                                       static_cast<std::size_t>(bytes)});
        }
    }
}

void Session::perturb(const backends::Order& order) {
    const ProblemData shared(kernel_, instance_, data_fd_);
    shared.make_writable();
    operands_.clear();
    data_.detach();
    const Tolerances tolerances(kernel_, instance_, shared);
    std::vector<std::size_t> fitted;
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (needs_probing(kernel_, kernel_.arguments[i])) {
            fitted.push_back(i);
        }
    }
    const auto answer_for = [&](double share) {
        operands_.clear();
        tolerances.perturb_inputs(data_, share);
        return bind_answer(order);
    };
    for (const double share : tolerances.perturbations()) {
        if (const auto one_way = outputs_of(answer_for(share), order.settings, fitted);
            std::ranges::any_of(one_way,
                                [share](const Output& one) { return cancels(one, share); })) {
            const auto other_way = outputs_of(answer_for(-share), order.settings, fitted);
            for (std::size_t i = 0; i < fitted.size(); ++i) {
                tolerances.allow_for_cancellation(one_way[i], other_way[i], share);
            }
        }
    }
    std::erase_if(fitted, [this](std::size_t i) {
        return kernel_.arguments[i].states_rtol || is_small_float(kernel_.arguments[i].type);
    });
    if (!fitted.empty()) {
        for (const Output& upward : upward_outputs_of(answer_for(0), order.settings, fitted)) {
            tolerances.allow_for_rounding(upward);
        }
    }
}

std::vector<Output> Session::outputs_of(const Bound& bound, const Settings& settings,
                                        const std::vector<std::size_t>& positions) {
    invoke_checked(bound, settings);
    std::vector<Output> outputs;
    outputs.reserve(positions.size());
    for (const std::size_t i : positions) {
        outputs.push_back(output_of(i, *bound.binding->arrays[i]));
    }
    return outputs;
}

std::vector<Output> Session::upward_outputs_of(const Bound& bound, const Settings& settings,
                                               const std::vector<std::size_t>& positions) {
    if (&bound.runner != host_.get() || !bound.runner.set_rounding_up(true)) {
        return {};
    }
    const std::shared_ptr<void> at_exit(nullptr,
                                        [&](void*) { bound.runner.set_rounding_up(false); });
    return outputs_of(bound, settings, positions);
}

bool Session::differ_by_rounding(const Bound& variant, const Settings& settings,
                                 const std::vector<std::size_t>& positions) {
    if (&variant.runner != host_.get() || !kernel_.check.empty()) {
        return false;
    }
    std::vector<Output> outputs;
    for (const std::size_t i : positions) {
        const arrays::Operand& array = *variant.binding->arrays[i];
        if (kernel_.arguments[i].states_rtol || is_left_as_it_was(i, array) ||
            !may_be_own_rounding(outputs.emplace_back(output_of(i, array)))) {
            return false;
        }
    }
    return std::ranges::equal(outputs, upward_outputs_of(variant, settings, positions),
                              is_own_rounding);
}

bool Session::is_left_as_it_was(std::size_t position, const arrays::Operand& array) const {
    return data_.comparison(position).must_change && array.host().equals(data_.input(position));
}

Output Session::output_of(std::size_t position, const arrays::Operand& array) const {
    const Argument& argument = kernel_.arguments[position];
    const std::int64_t count = instance_.arguments[position].elements;
    Output output{argument,
                  position,
                  count,
                  std::vector<std::byte>(count * element_bytes(argument.type)),
                  data_.expected(position),
                  data_.input(position),
                  data_.comparison(position).tolerance};
    array.host().store(output.got.data());
    return output;
}

bool Session::passes_check(std::size_t position, const void* got, const void* expected,
                           std::int64_t count) {
    const Argument& argument = kernel_.arguments[position];
    const Watched watched(watch_);
    if (python_files_of_check(kernel_).empty()) {
        int (*check)(const char*, const void*, const void*, long) =
            SharedLibrary({opening_.support})["crosstune_check"];
        return check(argument.name.c_str(), got, expected,
                     count / (argument.record ? argument.record->bytes : 1)) != 0;
    }
    // The answer itself is read-only, and a write to it would end the worker.
    const auto* first = static_cast<const std::byte*>(expected);
    const std::vector<std::byte> copy(first, first + count * element_bytes(argument.type));
    try {
        return backends::passes_python_check(kernel_, opening_, argument,
                                             instance_.arguments[position].shape,
                                             {got, copy.data()}, count);
    } catch (const backends::VariantFault& fault) {
        // As NumPy's and pytest's assertions do.
        throw backends::VariantFault(Status::wrong_result,
                                     fmt::format("{} raised {}", kernel_.check, fault.what()));
    }
}

std::optional<std::string> Session::judge(std::size_t position, const arrays::Operand& array) {
    const Argument& argument = kernel_.arguments[position];
    if (!is_checked(kernel_, argument)) {
        return std::nullopt;
    }
    if (offloads(opening_.backend) && array.is_on_device() && argument.role == Role::out &&
        !was_written(position, array.host())) {
        return fmt::format(
            "{} was not written on the device; a region that runs on the host does not count",
            argument.name);
    }
    if (!kernel_.check.empty()) {
        // It is given an array of structs whole, whose fields are only searched for plain faults.
        return judge_by_check(output_of(position, array), kernel_.check,
                              [&](const void* got, const void* expected, std::int64_t count) {
                                  return is_interleaved(argument) ||
                                         passes_check(position, got, expected, count);
                              });
    }
    if (argument.record) {
        return std::nullopt; // Its fields are judged.
    }
    const Comparison& comparison = data_.comparison(position);
    auto fault = array.host().compare(data_.expected(position), comparison.tolerance,
                                      comparison.expects_nan);
    // A step that is small beside the values would otherwise be passed by doing nothing.
    if (!fault && is_left_as_it_was(position, array)) {
        return argument.name + " was left as it was, and the answer changes it";
    }
    return fault;
}

Reply Session::compare(const backends::Order& order) {
    last_sampled_.reset();
    const Bound variant = bind(order, backends::Callee::variant);
    statistics::Difference difference;
    for (const std::size_t i : invoke_checked(variant, order.settings)) {
        if (const arrays::Operand& array = *variant.binding->arrays[i]; judge(i, array)) {
            add_difference(output_of(i, array), difference);
        }
    }
    return {.difference = difference.array.empty() ? std::nullopt : std::optional(difference)};
}

Reply Session::verify(const backends::Order& order) {
    last_sampled_.reset();
    const Bound variant = bind(order, backends::Callee::variant);
    std::vector<std::size_t> failed;
    std::string first_fault;
    const std::vector<std::size_t> judged = invoke_checked(variant, order.settings);
    for (const std::size_t i : judged) {
        if (const auto fault = judge(i, *variant.binding->arrays[i])) {
            first_fault = failed.empty() ? *fault : first_fault;
            failed.push_back(i);
        }
    }
    for (const std::size_t i : failed.empty() ? judged : std::vector<std::size_t>{}) {
        variant.binding->arrays[i]->accept();
    }
    if (!failed.empty() && !differ_by_rounding(variant, order.settings, failed)) {
        return {.status = Status::wrong_result, .message = first_fault};
    }
    return {.metrics = conversion_cost(kernel_, *variant.binding)};
}

void Session::restore(const Bound& bound) const {
    for (const auto& array : bound.binding->arrays) {
        if (array) {
            array->restore();
        }
    }
    if (kernel_.cache == CacheState::flushed) {
        bound.runner.flush_caches(*bound.binding);
    }
}

double Session::time_one_sample(const Bound& bound, backends::Nanoseconds one_call) {
    const int calls =
        static_cast<int>(std::clamp<double>(shortest_sample / one_call, 1, max_calls_per_sample));
    return time_calls(bound, calls).count() / calls;
}

backends::Nanoseconds Session::time_calls(const Bound& bound, int calls) {
    const bool flushed = kernel_.cache == CacheState::flushed;
    if (!flushed && std::ranges::count(kernel_.arguments, Role::inout, &Argument::role) == 0) {
        return invoke(bound, calls);
    }
    backends::Nanoseconds total{};
    for (int done = 0; done < calls; ++done) {
        restore(bound);
        total += invoke(bound);
    }
    return total;
}

Reply Session::sample(const backends::Order& order) {
    const Bound call = bind(order, backends::Callee::variant);
    backends::Nanoseconds& one_call =
        last_call_.try_emplace(order.settings, shortest_sample).first->second;
    const auto start = Steady::now();
    const bool still_warm = last_sampled_ == order.settings && start - last_sampled_at_ < 2ms;
    const monitor::CoreWaits waits;
    if (!device_warm_ || (!still_warm && one_call < warm_up_below)) {
        do {
            one_call = backends::Nanoseconds(time_one_sample(call, one_call));
        } while (!device_warm_ &&
                 Steady::now() - start < (order.device_is_warm ? process_warm_up : device_warm_up));
        device_warm_ = true;
    }
    Reply reply;
    for (int i = 0; i < order.count; ++i) {
        one_call =
            backends::Nanoseconds(reply.samples_ns.emplace_back(time_one_sample(call, one_call)));
    }
    if ((!opening_.device || opening_.device->is_cpu) &&
        waits.were_crowded(opening_.cores.size())) {
        reply.metrics[monitor::crowded_metric] = 1;
    }
    last_sampled_ = order.settings;
    last_sampled_at_ = Steady::now();
    return reply;
}

Reply Session::repeat(const backends::Order& order) {
    const Bound call = bind(order, backends::Callee::variant);
    call.runner.set_alone(true);
    const std::shared_ptr<void> at_exit(nullptr, [&](void*) { call.runner.set_alone(false); });
    time_calls(call, order.count);
    last_sampled_.reset();
    return {};
}

Reply Session::profile(const backends::Order& order) {
    last_sampled_.reset();
    const Bound variant = bind(order, backends::Callee::variant);
    variant.runner.set_alone(true);
    const std::shared_ptr<void> at_exit(nullptr, [&](void*) { variant.runner.set_alone(false); });
    return count_call(opening_, order.metrics, [&] { restore(variant); }, [&] { invoke(variant); });
}

} // namespace crosstune::worker
