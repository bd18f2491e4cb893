// Results files as spaces that can be searched again without a device.
#pragma once

#include "tuner/exchange/exchange.hpp"
#include "tuner/search/strategy.hpp"

namespace crosstune::search {

/// One history for each kernel, platform and problem in a results file, named after them. A row
/// that lacks a parameter has the empty string for it. Throws InputError.
std::vector<History> read_histories(const exchange::ByteSource& source, const std::string& name,
                                    std::vector<std::string>& warnings,
                                    const std::vector<ColumnUse>& columns = {});

/// A space that consists of the points of a history, and their results.
class Recording {
public:
    /// Throws InputError if no row is correct.
    explicit Recording(const History& history);

    [[nodiscard]] const space::Space& space() const { return space_; }
    /// The lowest, of a point that has several.
    [[nodiscard]] statistics::Cost time_ns(const space::Point& point) const {
        return times_.at(point);
    }
    [[nodiscard]] double optimum_ns() const { return optimum_ns_; }

private:
    space::Space list_points(const History& history);

    space::PointMap<statistics::Cost> times_;
    double optimum_ns_ = 0;
    space::Space space_;
};

} // namespace crosstune::search
