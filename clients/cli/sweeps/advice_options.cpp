#include "clients/cli/sweeps/advice_options.hpp"

namespace crosstune::cli {

std::vector<Option> AdviceOptions::after(std::vector<Option> own) {
    own.insert(own.begin(), {selection.kernel_option(), selection.problem_option()});
    own.push_back(
        {"--threshold", "0.9", "The share of a platform's best that counts as enough", &threshold});
    own.push_back(
        {"--queue", "", "First take the measurements that could change the answer", &queue});
    own.push_back(node.config_option());
    own.push_back(node.state_option());
    return connection.after(std::move(own));
}

bool AdviceOptions::measure(const AdviceHeading& answer, const std::stop_token& stop) const {
    if (answer.missing.empty() || !answer.can_measure) {
        note(answer.missing.empty() ? "no measurement is missing"
                                    : "imported results have no source, so nothing can be queued");
        return false;
    }
    note("queuing " + counted(answer.missing.size(), "measurement"));
    SweepSession session(connection, node, stop);
    const MeasureRequest request{answer.kernel + "@" + answer.version, answer.problem,
                                 answer.missing};
    session.finish(session.submit({"POST", "/v1/rounds", encode(request)}));
    return true;
}

} // namespace crosstune::cli
