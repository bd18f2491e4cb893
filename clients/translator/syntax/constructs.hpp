// The other pragmas of a file: OpenACC and OpenMP constructs, and what they govern.
#pragma once

#include "clients/translator/syntax/block.hpp"

namespace crosstune::translator {

struct ConstructClause {
    const Token* name = nullptr;
    /// What is between its parentheses.
    Tokens arguments;
};

/// Its range runs from the pragma to the end of the statement that it governs, if it has one.
struct Construct : Range {
    const HashLine* line = nullptr;
    /// `acc`, `omp`, or another pragma's first word.
    std::string family;
    /// Such as `target`, `enter` and `data`.
    std::vector<std::string> words;
    /// Where a clause can be added.
    std::size_t name_end = 0;
    std::vector<ConstructClause> clauses;

    [[nodiscard]] bool has_word(std::initializer_list<std::string_view> any) const;
    [[nodiscard]] const ConstructClause* clause(std::string_view name) const;
    [[nodiscard]] bool is_parallel_model() const { return family == "acc" || family == "omp"; }
    /// It only moves or keeps data.
    [[nodiscard]] bool is_data() const;
    /// Its statement runs on a device.
    [[nodiscard]] bool offloads() const;
    /// Its statement is run by threads that it starts.
    [[nodiscard]] bool starts_threads() const;
};

/// Those that `#if` skips too, since they are often chosen by `_OPENACC` or `_OPENMP`.
std::vector<Construct> find_constructs(const File& file);

/// Whether a construct may run the code at an offset on a device.
bool is_offloaded(const std::vector<Construct>& constructs, std::size_t offset);

/// Throws InputError unless one thread of the host runs the block, and all of it.
void check_placement(const File& file, const std::vector<Construct>& constructs,
                     const Block& block);

} // namespace crosstune::translator
