#include "clients/cli/options/figure_option.hpp"

#include "clients/cli/output/terminal.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

namespace crosstune::cli {
namespace {

bool names_folder(const std::string& path) {
    return path.ends_with('/') || std::filesystem::is_directory(path);
}

} // namespace

Option FigureOption::option() {
    return {"-o,--output", "FILE.svg", "Also draw it, in this file or in a new one in this folder",
            &path};
}

void FigureOption::check() const {
    const std::string ending = lower_case(std::filesystem::path(path).extension().string());
    if (!ending.empty() && ending != ".svg" && !names_folder(path)) {
        throw InputError(path + ": a figure is written as SVG, so end its name in .svg; "
                                "`rsvg-convert -f pdf` or Inkscape makes a PDF or a PNG from that");
    }
}

void FigureOption::write(const figures::Figure& figure) const {
    const std::string file =
        names_folder(path) ? (std::filesystem::path(path) / figure.file_name()).string() : path;
    deliver(figure.svg, file);
    note("wrote " + file);
}

} // namespace crosstune::cli
