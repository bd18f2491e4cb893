// What `advise` and `portable` share.
#pragma once

#include "clients/cli/sweeps/sweep_session.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/protocol/fetch.hpp"

namespace crosstune::cli {

struct AdviceOptions {
    SelectionOptions selection;
    std::string threshold;
    bool queue = false;
    ConnectionOptions connection;
    NodeOptions node;

    /// `own`, and then the options above.
    std::vector<Option> after(std::vector<Option> own);

    /// Takes the measurements that an answer lacks, and returns whether there were any.
    [[nodiscard]] bool measure(const AdviceHeading& answer, const std::stop_token& stop) const;

    /// Asks a route, and with --queue asks again once the missing measurements are in.
    template <class Report>
    Report ask(const char* path, Query query, const std::stop_token& stop) const {
        query.merge(selection.query(*connection.connect(), stop));
        query["threshold"] = threshold;
        const auto get = [&] { return fetch<Report>(*connection.connect(), path, query, stop); };
        Report report = get();
        return queue && measure(report, stop) ? get() : report;
    }
};

} // namespace crosstune::cli
