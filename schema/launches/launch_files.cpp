#include "schema/launches/launch_files.hpp"

#include "system/errors.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace crosstune::inline schema {
namespace {

constexpr std::string_view launches_heading = "crosstune_launches";

/// Takes the text up to the separator off the front.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    return part;
}

/// A list's items have spaces between them, and an array's commas.
struct FieldWriter {
    std::string& text;

    void operator()(const auto&... fields) {
        ((write(fields), text += '\t'), ...);
        text.back() = '\n';
    }
    void write(std::string_view field) {
        for (const char letter : field) {
            text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
        }
    }
    void write(Model model) { write(static_cast<int>(model)); }
    void write(std::integral auto number) { text += std::to_string(number); }
    template <std::size_t Size>
    void write(const std::array<std::int64_t, Size>& numbers) {
        std::size_t count = Size;
        while (count > 1 && numbers[count - 1] == 0) {
            --count;
        }
        for (std::size_t i = 0; i < count; ++i) {
            text += (i == 0 ? "" : ",") + std::to_string(numbers[i]);
        }
    }
    template <class Item>
    void write(const std::vector<Item>& items) {
        for (const Item& item : items) {
            text += &item == items.data() ? "" : " ";
            write(item);
        }
    }
};

struct FieldReader {
    std::string_view rest;
    std::size_t line = 0;

    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError("line " + std::to_string(line) + ": " + cause);
    }
    void operator()(auto&... fields) { (read(take_until(rest, '\t'), fields), ...); }
    static void read(std::string_view field, std::string& text) { text = field; }
    void read(std::string_view field, Model& model) const {
        std::uint8_t number = 0;
        read(field, number);
        if (number > static_cast<std::uint8_t>(Model::opencl)) {
            fail("unknown programming model");
        }
        model = static_cast<Model>(number);
    }
    static void read(std::string_view field, bool& flag) { flag = field == "1"; }
    void read(std::string_view field, std::integral auto& number) const {
        const auto [end, fault] = std::from_chars(field.begin(), field.end(), number);
        if (fault != std::errc{} || end != field.end() || field.starts_with('-')) {
            fail("expected a number from 0 up");
        }
    }
    template <std::size_t Size>
    void read(std::string_view field, std::array<std::int64_t, Size>& numbers) const {
        for (std::size_t i = 0; i < Size && !field.empty(); ++i) {
            read(take_until(field, ','), numbers[i]);
        }
    }
    template <class Item>
    void read(std::string_view field, std::vector<Item>& items) const {
        while (!field.empty()) {
            read(take_until(field, ' '), items.emplace_back());
        }
    }
};

void process_fields(auto&& visit, auto& p) {
    visit(p.platform, p.hardware, p.program, p.numbers, p.ranks);
}

template <class Region>
void region_fields(auto&& visit, Region& r) {
    if constexpr (std::is_same_v<const Region, const RegionPlan>) {
        visit(r.code, r.model, r.range, r.device, r.default_ns, r.planned_ns, r.shift, r.launches);
    } else {
        visit(r.code, r.model, r.range, r.device, r.label, r.module, r.address, r.is_call_site,
              r.open, r.reason, r.has_thread_local_data, r.limit, r.usual, r.trips, r.calls,
              r.total_ns, r.shift, r.bucket_ns);
    }
}

template <class Process>
std::string processes_text(const std::vector<Process>& processes) {
    std::string text;
    FieldWriter{text}(launches_heading, launches_format);
    for (const Process& one : processes) {
        process_fields(FieldWriter{text += "process\t"}, one.process);
        for (const auto& region : one.regions) {
            region_fields(FieldWriter{text += "region\t"}, region);
        }
    }
    return text + "end\n";
}

template <class Process>
std::vector<Process> parse_processes(std::string_view text) {
    std::vector<Process> processes;
    text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (std::size_t line = 1;; ++line) {
        FieldReader reader{take_until(text, '\n'), line};
        reader.rest.remove_suffix(reader.rest.ends_with('\r') ? 1 : 0);
        const std::string_view kind = take_until(reader.rest, '\t');
        if (line == 1) {
            if (kind != launches_heading) {
                reader.fail("not a file of `crosstune export --format launches`");
            }
            int format = 0;
            if (reader(format); format > launches_format) {
                reader.fail("the file is from a newer crosstune");
            }
        } else if (kind == "process") {
            process_fields(reader, processes.emplace_back().process);
        } else if (kind == "region" && !processes.empty()) {
            region_fields(reader, processes.back().regions.emplace_back());
            if (processes.back().regions.back().shift > 63) {
                reader.fail("a shift is at most 63");
            }
        } else if (kind == "end") {
            return processes;
        } else if (!kind.empty() || text.empty()) {
            reader.fail(text.empty() ? "the file is cut short" : "unknown kind of line");
        }
    }
}

} // namespace

int doublings_between(const LaunchRange& a, const LaunchRange& b) {
    int doublings = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        doublings += std::abs(std::countl_zero(static_cast<std::uint64_t>(a[i])) -
                              std::countl_zero(static_cast<std::uint64_t>(b[i])));
    }
    return doublings;
}

std::string code_text(std::uint64_t code) {
    std::string digits(16, '0');
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    std::ranges::rotate(digits, digits.begin() + (end - digits.data()));
    return digits;
}

std::string plans_text(const std::vector<ProcessPlan>& plans) { return processes_text(plans); }

std::string record_text(const ProcessRecord& record) { return processes_text(std::vector{record}); }

std::vector<ProcessPlan> parse_plans(std::string_view text) {
    return parse_processes<ProcessPlan>(text);
}

ProcessRecord parse_record(std::string_view text) {
    std::vector<ProcessRecord> records = parse_processes<ProcessRecord>(text);
    return records.empty() ? ProcessRecord{} : std::move(records.front());
}

} // namespace crosstune::inline schema
