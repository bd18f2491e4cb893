// `-o FILE.svg`, for the commands whose answer is also a figure.
#pragma once

#include "clients/cli/options/command.hpp"
#include "tuner/figures/figures.hpp"

namespace crosstune::cli {

struct FigureOption {
    /// Empty if no figure is wanted.
    std::string path;

    Option option();
    /// Throws InputError for the name of another kind of file. Call it before any long work.
    void check() const;
    void write(const figures::Figure& figure) const;
};

} // namespace crosstune::cli
