#include "server/upkeep/traffic.hpp"

namespace crosstune::upkeep {

void Traffic::add(const std::string& route, int status, std::chrono::duration<double> taken) {
    const std::scoped_lock lock(mutex_);
    OfRoute& counts = routes_[route];
    ++counts.by_status[status];
    counts.total_s += taken.count();
    for (std::size_t i = 0; i < bounds_s.size(); ++i) {
        counts.within.at(i) += taken.count() <= bounds_s.at(i) ? 1 : 0;
    }
}

std::map<std::string, Traffic::OfRoute> Traffic::by_route() const {
    const std::scoped_lock lock(mutex_);
    return routes_;
}

} // namespace crosstune::upkeep
