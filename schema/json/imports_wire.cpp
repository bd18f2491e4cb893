#include "schema/json/json_mapping.hpp"
#include "schema/reports/imports.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(ColumnUse, name, role)
CROSSTUNE_FIELDS(ImportedSeries, kernel, problem, platform, imported)
CROSSTUNE_FIELDS(ImportedFile, file, format, imported, known, series, warnings, columns, id)
CROSSTUNE_FIELDS(ImportReport, imported, files, errors)

CROSSTUNE_WIRE(ImportedFile)
CROSSTUNE_WIRE(ImportReport)

} // namespace crosstune
