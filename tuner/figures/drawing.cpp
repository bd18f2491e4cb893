#include "tuner/figures/drawing.hpp"

#include "schema/reports/imports.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numbers>

namespace crosstune::figures {
namespace {

constexpr double margin = 16;
constexpr double narrowest = 520;

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::string stroke_attributes(const Stroke& stroke) {
    return stroke.width == 0
               ? ""
               : fmt::format(R"( stroke="{}" stroke-width="{}"{})", stroke.colour, stroke.width,
                             stroke.dashed ? R"( stroke-dasharray="3 2")" : "");
}

std::string points_text(const std::vector<At>& points) {
    std::vector<std::string> pairs;
    pairs.reserve(points.size());
    for (const At& point : points) {
        pairs.push_back(fmt::format("{:.1f},{:.1f}", point.x, point.y));
    }
    return join(pairs, " ");
}

std::vector<std::string> wrapped(const std::string& text, double width, double size) {
    std::vector<std::string> lines;
    for (const std::string& word : split(text, ' ')) {
        if (lines.empty() || text_width(lines.back() + " " + word, size) > width) {
            lines.push_back(word);
        } else {
            lines.back() += " " + word;
        }
    }
    return lines;
}

} // namespace

std::string markup_text(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        // XML has no way to write most control characters.
        const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
        escaped += contains(std::string_view("<>&\"'"), c) ? fmt::format("&#{};", int{c})
                                                           : std::string(1, is_control ? '?' : c);
    }
    return escaped;
}

std::string Figure::file_name() const {
    std::string name;
    for (const char c : lower_case(title.substr(0, 150))) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
            name += c;
        } else if (!name.ends_with('-')) {
            name += '-';
        }
    }
    return name.substr(0, name.find_last_not_of('-') + 1) + ".svg";
}

double text_width(std::string_view text, double size) {
    double ems = 0;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool narrow = contains(std::string_view(" .,:;'()ijlft"), c);
        const bool wide = byte >= 0xE0 || contains(std::string_view("mwMW%@"), c);
        const double usual = std::isupper(byte) != 0 || c == '=' ? 0.78 : 0.64;
        ems += !starts_letter(c) ? 0 : narrow ? 0.38 : wide ? 1 : usual;
    }
    return ems * size;
}

std::string shortened(const std::string& text, std::size_t letters) {
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (starts_letter(text[i])) {
            starts.push_back(i);
        }
    }
    return starts.size() <= letters ? text
                                    : text.substr(0, starts[letters / 2 - 1]) + "…" +
                                          text.substr(starts[starts.size() - letters / 2]);
}

std::string subject_of(const std::string& kernel, const std::string& version,
                       const Problem& problem) {
    return kernel + (version == imported_version ? "" : "@" + version.substr(0, 8)) +
           (problem.empty() ? "" : " (" + to_text(problem) + ")");
}

std::vector<std::string> in_natural_order(std::vector<std::string> names) {
    std::ranges::sort(names, [](const std::string& a, const std::string& b) {
        return ::strverscmp(a.c_str(), b.c_str()) < 0;
    });
    return names;
}

void Drawing::include(At point) {
    low_ = {std::min(low_.x, point.x), std::min(low_.y, point.y)};
    high_ = {std::max(high_.x, point.x), std::max(high_.y, point.y)};
}

void Drawing::box(At corner, At size, std::string_view fill, const Stroke& edge) {
    include(corner);
    include({corner.x + size.x, corner.y + size.y});
    elements_ +=
        fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"{}/>)"
                    "\n",
                    corner.x, corner.y, size.x, size.y, fill, stroke_attributes(edge));
}

void Drawing::line(const std::vector<At>& points, const Stroke& stroke) {
    std::ranges::for_each(points, [this](At point) { include(point); });
    elements_ += fmt::format(R"(<polyline points="{}" fill="none" stroke-linejoin="round"{}/>)"
                             "\n",
                             points_text(points), stroke_attributes(stroke));
}

void Drawing::marker(At centre, const Marker& marker) {
    struct Polygon {
        int corners;
        double radius;
        double turn;
    };
    constexpr std::array<Polygon, 5> shapes{
        {{16, 3.8, 0}, {4, 4.8, 0.5}, {3, 5.4, 0}, {4, 5, 0}, {3, 5.4, 0.5}}};
    const auto [corners, radius, turn] = shapes.at(marker.shape % shapes.size());
    std::vector<At> points;
    for (int corner = 0; corner < corners; ++corner) {
        const double angle = 2 * std::numbers::pi * (corner + turn) / corners;
        include(points.emplace_back(
            At{centre.x + radius * std::sin(angle), centre.y - radius * std::cos(angle)}));
    }
    elements_ += fmt::format(R"(<polygon points="{}" fill="{}"{}/>)"
                             "\n",
                             points_text(points), marker.hollow ? "#fff" : marker.colour,
                             stroke_attributes({marker.colour, 1.2}));
}

void Drawing::cross(At centre) {
    for (const double side : {-4.5, 4.5}) {
        line({{centre.x - 4.5, centre.y - side}, {centre.x + 4.5, centre.y + side}},
             {.width = 1.8});
    }
}

void Drawing::text(At at, const std::string& text, const TextStyle& style) {
    const double width = text_width(text, style.size) * (style.bold ? 1.13 : 1);
    const double angle = style.degrees * std::numbers::pi / 180;
    const double before = width * static_cast<int>(style.anchor) / 2;
    for (const double along : {-before, width - before}) {
        for (const double across : {-0.6 * style.size, 0.6 * style.size}) {
            include({at.x + along * std::cos(angle) + across * std::sin(angle),
                     at.y - along * std::sin(angle) + across * std::cos(angle)});
        }
    }
    constexpr std::array anchors{"start", "middle", "end"};
    elements_ += fmt::format(
        R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" fill="{}" text-anchor="{}"{}{}>{}</text>)"
        "\n",
        at.x, at.y + 0.35 * style.size, style.size, style.colour,
        anchors.at(static_cast<std::size_t>(style.anchor)),
        style.bold ? R"( font-weight="bold")" : "",
        style.degrees == 0
            ? ""
            : fmt::format(R"x( transform="rotate({} {:.1f} {:.1f})")x", -style.degrees, at.x, at.y),
        markup_text(text));
}

Figure Drawing::finish(const std::string& title, const std::vector<std::string>& notes) {
    const double left = low_.x;
    const double room = std::max(high_.x - left, narrowest);
    const std::vector<std::string> heading = wrapped(title, room / 1.13, 14);
    double y = low_.y - 4 - 19 * static_cast<double>(heading.size());
    for (const std::string& line : heading) {
        text({left, y}, line, {.size = 14, .bold = true});
        y += 19;
    }
    y = high_.y + 4;
    for (const std::string& note : notes) {
        for (const std::string& line :
             note.empty() ? std::vector<std::string>{} : wrapped(note, room, 11)) {
            text({left, y += 15}, line, {.size = 11, .colour = "#444c59"});
        }
    }
    const double width = std::ceil(high_.x - low_.x + 2 * margin);
    const double height = std::ceil(high_.y - low_.y + 2 * margin);
    return {title,
            fmt::format(R"x(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )x"
                        R"x(viewBox="0 0 {0} {1}" role="img" )x"
                        R"x(font-family="Helvetica, Arial, sans-serif">
<title>{2}</title>
<rect width="{0}" height="{1}" fill="#fff"/>
<g transform="translate({3:.0f} {4:.0f})">
{5}</g>
</svg>
)x",
                        width, height, markup_text(title), margin - low_.x, margin - low_.y,
                        elements_)};
}

} // namespace crosstune::figures
