#include "schema/json/json_mapping.hpp"
#include "schema/reports/efficiency.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(Coverage, supported, platforms)
CROSSTUNE_FIELDS(Means, score, harmonic, coverage)
CROSSTUNE_FIELDS(ImplementationScore, name, problem, score, harmonic, coverage, efficiency,
                 by_class)
CROSSTUNE_FIELDS(ScoreReport, baseline, platforms, implementations, without_baseline,
                 device_classes)
CROSSTUNE_FIELDS(RooflineReport, devices)
CROSSTUNE_FIELDS(RecordEntry, device, kernel, version, platform, time_ns, since)
CROSSTUNE_FIELDS(EfficiencyReport, application, problem, baseline, platforms, implementations,
                 without_baseline, device_classes, records)
CROSSTUNE_FIELDS(PortabilityScore, name, problem, harmonic)
CROSSTUNE_FIELDS(PortabilityReport, baseline, implementations)

// The matrix's fields are listed in another file, which offers only its text.
extern template std::string encode<MatrixReport>(const MatrixReport&, int);
extern template MatrixReport decode<MatrixReport>(std::string_view);

template <>
struct Mapping<PortabilityScore> {
    static Json write(const PortabilityScore& score) {
        Json json = detail::write_fields(score);
        Json matrix = parse_json(encode(score.matrix));
        for (const char* key :
             {"kernel", "version", "problem", "bests", "best_time_ns", "by_kernel"}) {
            matrix.erase(key);
        }
        json.update(matrix);
        return json;
    }
    static PortabilityScore read(Json json) {
        auto score = detail::read_fields<PortabilityScore>(json);
        json.erase("problem");
        score.matrix = decode<MatrixReport>(dump_json(json));
        return score;
    }
};

CROSSTUNE_WIRE(ScoreReport)
CROSSTUNE_WIRE(RooflineReport)
CROSSTUNE_WIRE(EfficiencyReport)
CROSSTUNE_WIRE(PortabilityReport)

} // namespace crosstune
