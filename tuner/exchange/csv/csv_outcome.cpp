#include "tuner/exchange/csv/csv_outcome.hpp"

#include "tuner/exchange/csv/csv_table.hpp"
#include "tuner/exchange/measure.hpp"
#include "tuner/exchange/spelling.hpp"

#include <array>

namespace crosstune::exchange {

std::optional<Outcome> outcome_named(std::string_view word) {
    struct Spellings {
        std::string_view words;
        Outcome outcome;
    };
    static constexpr std::array known{
        Spellings{"ok correct valid success succeeded pass passed complete completed done finished",
                  {Status::ok}},
        Spellings{"compileerror compile compilationfailed compilationfailedconfig buildfailed",
                  {Status::compile_error}},
        Spellings{"unsupported constraints invalid invalidconfig devicelimitsexceeded",
                  {Status::unsupported}},
        Spellings{"crash crashed runtime runtimeerror runtimefailedconfig errorconfig "
                  "computationfailed error f fail failed failure",
                  {Status::crash}},
        Spellings{"timeout timedout", {Status::timeout}},
        Spellings{"wrongresult wrong incorrect mismatch correctness validationfailed",
                  {Status::wrong_result}},
        Spellings{"pruned running waiting pending cancelled canceled skipped",
                  {Status::ok, false}}};
    std::string key = csv_key(word);
    std::erase(key, ' ');
    for (const Spellings& spellings : known) {
        if (is_one_of(key, spellings.words)) {
            return spellings.outcome;
        }
    }
    return std::nullopt;
}

OutcomeColumn::OutcomeColumn(std::string_view heading) {
    const Words words = words_of(heading);
    if (has_any(words, "code returncode")) {
        kind_ = Kind::exit_code;
    } else if (has_any(words, "error failed failure invalid")) {
        kind_ = Kind::fault;
    } else if (has_any(words, "ok success")) {
        kind_ = Kind::success;
    } else if (!has_any(words, "status state outcome result invalidity")) {
        kind_ = Kind::correctness;
    }
}

std::optional<Outcome> OutcomeColumn::read(std::string_view cell) const {
    const Value key = value_key(std::string(cell));
    const auto* number = std::get_if<std::int64_t>(&key);
    if (kind_ == Kind::exit_code && number != nullptr) {
        return Outcome{*number == 0 ? Status::ok : Status::crash};
    }
    const Status failure = kind_ == Kind::correctness ? Status::wrong_result : Status::crash;
    if (number != nullptr && (*number == 0 || *number == 1) && kind_ != Kind::words) {
        return Outcome{(*number == 1) == (kind_ != Kind::fault) ? Status::ok : failure};
    }
    if (auto outcome = outcome_named(cell)) {
        outcome->status = outcome->status == Status::crash ? failure : outcome->status;
        return outcome;
    }
    // Under `error`, any other text is the error.
    const auto [with_point, with_comma] = read_number(cell);
    if (kind_ == Kind::fault && !with_point && !with_comma) {
        return Outcome{is_one_of(name_key(cell), "none null nan n/a -") ? Status::ok : failure};
    }
    return std::nullopt;
}

} // namespace crosstune::exchange
