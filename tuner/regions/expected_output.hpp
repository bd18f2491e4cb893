// What an application prints and writes by default, as far as that is the same from run to run.
#pragma once

#include "schema/bundle.hpp"

#include <optional>
#include <vector>

namespace crosstune::regions {

struct Tolerance {
    double rtol = 0;
    double atol = 0;
};

class ExpectedOutput {
public:
    explicit ExpectedOutput(Tolerance tolerance) : tolerance_(tolerance) {}

    /// A default run's files, by name. Its printed output is the one with an empty name.
    void learn(Files output);

    /// In words; nothing if the output passes.
    [[nodiscard]] std::optional<std::string> difference(const Files& output) const;

    /// Whether any number or file of data is among what is compared.
    [[nodiscard]] bool has_results() const;

    /// Up to five files that cannot be compared.
    [[nodiscard]] std::vector<std::string> unchecked() const;

private:
    /// The run's file of that name, or else its only one whose name differs just in its numbers.
    [[nodiscard]] const std::string* file_in(const Files& run, const std::string& name) const;
    /// Empty unless each default run has it.
    [[nodiscard]] std::vector<std::string_view> versions_of(const std::string& name) const;

    Tolerance tolerance_;
    std::vector<Files> runs_;
};

} // namespace crosstune::regions
