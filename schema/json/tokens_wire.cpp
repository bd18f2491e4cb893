#include "schema/json/json_mapping.hpp"
#include "schema/reports/tokens.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(TokenRequest, name, role, kernels)
CROSSTUNE_FIELDS(TokenEntry, id, name, role, kernels, created_at)
CROSSTUNE_FIELDS(NewToken, id, name, role, kernels, created_at, token)
CROSSTUNE_FIELDS(TokensReport, tokens)
CROSSTUNE_FIELDS(AuditEntry, id, at, who, token, action)
CROSSTUNE_FIELDS(AuditReport, entries)

/// A misspelt "kernels" must not make a token with no limit.
template <>
TokenRequest Mapping<TokenRequest>::read(const Json& json) {
    return detail::read_known_fields<TokenRequest>(json);
}

CROSSTUNE_WIRE(TokenRequest)
CROSSTUNE_WIRE(TokenEntry)
CROSSTUNE_WIRE(NewToken)
CROSSTUNE_WIRE(TokensReport)
CROSSTUNE_WIRE(AuditReport)

} // namespace crosstune
