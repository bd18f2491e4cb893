// The types and functions that preprocessed C, C++, CUDA or OpenCL text defines.
#pragma once

#include "clients/cli/drafts/draft.hpp"

namespace crosstune::cli {

using CTokens = std::vector<std::string>;

struct CFunction {
    /// With its namespaces.
    std::string name;
    /// What stands before the name, such as `static __global__ void`.
    CTokens heading;
    std::vector<CTokens> template_parameters;
    std::vector<CTokens> parameters;
    CTokens body;
};

/// The position of the bracket that closes the one at `open`, or of the last token.
std::size_t closing_bracket(const CTokens& tokens, std::size_t open);

class CDeclarations {
public:
    CDeclarations(const std::string& preprocessed, bool is_opencl);

    [[nodiscard]] const std::vector<CFunction>& functions() const { return functions_; }
    /// As a typedef would.
    void define(const std::string& name, const CTokens& type);

    /// Of a parameter. The names of types that are not known are added to `unknown`.
    [[nodiscard]] DraftArgument describe(const CTokens& declaration,
                                         std::vector<std::string>& unknown, int depth = 0) const;

private:
    void read_scope(const CTokens& tokens, std::size_t begin, std::size_t end,
                    const std::string& prefix);
    void read_statement(CTokens tokens, const std::string& prefix);
    void read_function(const CTokens& tokens, std::size_t body, const std::string& prefix);
    void read_members(const CTokens& body, DraftArgument& whole, std::vector<std::string>& unknown,
                      int depth) const;

    bool is_opencl_;
    std::vector<CFunction> functions_;
    /// Each is a declaration of the name.
    std::map<std::string, CTokens> aliases_;
    struct Struct {
        std::vector<CTokens> template_parameters;
        /// Its base, as a first member, and what stands between the braces.
        CTokens body;
    };
    /// With these in place of its template's parameters.
    [[nodiscard]] static CTokens body_of(const Struct& whole, const CTokens& arguments);

    std::map<std::string, Struct> structs_;
};

} // namespace crosstune::cli
