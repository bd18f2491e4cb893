#include "agent/profiler/counter_source.hpp"

namespace crosstune::profiler {
namespace {

class AbsentSource : public CounterSource {
public:
    AbsentSource(Hardware hardware, std::string reason)
        : hardware_(hardware), reason_(std::move(reason)) {}

    [[nodiscard]] Hardware hardware() const override { return hardware_; }
    Events known_events() override { return {}; }
    std::optional<std::string> obstacle(const std::string& /*event*/) override { return reason_; }
    bool needs_replay(const Events& /*events*/) override { return false; }
    Counts count(const Events& /*events*/, const Counted& /*work*/) override { return {}; }

private:
    Hardware hardware_;
    std::string reason_;
};

} // namespace

std::unique_ptr<CounterSource> make_absent_source(Hardware hardware, std::string reason) {
    return std::make_unique<AbsentSource>(hardware, std::move(reason));
}

} // namespace crosstune::profiler
