// Shapes and text, in the part of SVG that every program draws alike.
#pragma once

#include "tuner/figures/figures.hpp"

namespace crosstune::figures {

/// In pixels, to the right and down.
struct At {
    double x = 0;
    double y = 0;
};

inline constexpr std::string_view ink = "#1b2230";
inline constexpr std::string_view grid_grey = "#dbe0e7";

enum class Anchor : std::uint8_t { start, middle, end };

struct TextStyle {
    Anchor anchor = Anchor::start;
    double size = 12;
    bool bold = false;
    /// Anticlockwise.
    double degrees = 0;
    std::string colour{ink};
};

struct Stroke {
    std::string colour{ink};
    double width = 1;
    bool dashed = false;
};

/// Series differ in shape as well as in colour, so that they can be told apart in grey.
struct Marker {
    std::string colour{ink};
    std::size_t shape = 0;
    bool hollow = false;
};

/// Generous, since the reader's font is not known.
double text_width(std::string_view text, double size = 12);

/// With the middle cut out, since names of platforms often differ only at the end.
std::string shortened(const std::string& text, std::size_t letters = 48);

/// `name@hash (n=8)`
std::string subject_of(const std::string& kernel, const std::string& version,
                       const Problem& problem);

/// "device 2" comes before "device 10".
std::vector<std::string> in_natural_order(std::vector<std::string> names);

/// It grows to hold whatever is drawn, at any coordinates.
class Drawing {
public:
    void box(At corner, At size, std::string_view fill, const Stroke& edge = {.width = 0});
    void line(const std::vector<At>& points, const Stroke& stroke);
    void marker(At centre, const Marker& marker);
    /// The mark for what failed.
    void cross(At centre);
    /// `at` is half way up the letters.
    void text(At at, const std::string& text, const TextStyle& style = {});

    [[nodiscard]] double top() const { return low_.y; }
    [[nodiscard]] double bottom() const { return high_.y; }

    /// On a white ground, with the title above and the notes below. Empty notes are left out.
    Figure finish(const std::string& title, const std::vector<std::string>& notes);

private:
    void include(At point);

    std::string elements_;
    At low_;
    At high_;
};

} // namespace crosstune::figures
