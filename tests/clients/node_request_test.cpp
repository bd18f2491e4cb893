#include "clients/slurm/node_request.hpp"
#include "tests/schema/refusal.hpp"

using namespace crosstune;

TEST_CASE("a node request's words become sbatch's options, but for the agent's own") {
    const slurm::NodeRequest request = slurm::parse_node_request(
        R"( partition=gpu --exclusive comment="it's mine" config=a.json program='/my bin/c' )");
    CHECK(request.sbatch_options ==
          std::vector<std::string>{"--partition=gpu", "--exclusive", "--comment=it's mine"});
    CHECK(request.config == "a.json");
    CHECK(request.program == "/my bin/c");
}

TEST_CASE("an empty node request means the default nodes") {
    CHECK(slurm::parse_node_request("  ").sbatch_options.empty());
    CHECK(slurm::parse_node_request("  ").title() == "the default nodes");
}

TEST_CASE("an option that would hide a job is refused, abbreviated too") {
    CHECK_REFUSED(slurm::parse_node_request("job-name=x"), R"("job-name" cannot be given)");
    CHECK_REFUSED(slurm::parse_node_request("--out=x"), R"("output" cannot be given)");
    CHECK_REFUSED(slurm::parse_node_request("clusters=a"), "set SLURM_CLUSTERS instead");
    CHECK_NOTHROW(slurm::parse_node_request("wait-all-nodes=1"));
}

TEST_CASE("a malformed node request is refused, and quoted in the message") {
    CHECK_REFUSED(slurm::parse_node_request("a='b"), R"(--slurm "a='b": a quote is not closed)");
    CHECK_REFUSED(slurm::parse_node_request("-p gpu"), "is not KEY=VALUE");
    CHECK_REFUSED(slurm::parse_node_request("config="), "give config=FILE");
}
