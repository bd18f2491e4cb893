// The text of one --slurm option: a kind of node, in sbatch's terms.
#pragma once

#include <string>
#include <vector>

namespace crosstune::slurm {

struct NodeRequest {
    std::string text;
    /// `partition=gpu` as `--partition=gpu`.
    std::vector<std::string> sbatch_options;
    /// The keys `config` and `program` are the agent's. Each is empty if it is not given.
    std::string config;
    std::string program;

    /// What messages call it.
    [[nodiscard]] std::string title() const { return text.empty() ? "the default nodes" : text; }
};

/// Whether the options mean anything is for sbatch to say. Throws InputError.
NodeRequest parse_node_request(const std::string& text);

} // namespace crosstune::slurm
