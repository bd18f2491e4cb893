// What results rest on beside their kernel's version, under the keys that a context has for it.
// When any of it changes, the series' earlier measurements are outdated: they stay in the store,
// and no answer reads them.
#pragma once

#include "schema/measurement.hpp"

#include <string_view>

namespace crosstune::inline schema {

/// With a path after it: a hash of a file of the node that a build read, or that a command names.
inline constexpr std::string_view file_key = "file ";
/// A hash of which such files the default settings need. It shows a change in what is found where.
inline constexpr const char* node_files_key = "node_files";
/// See `verification_of`.
inline constexpr const char* verification_key = "verification";

/// How thoroughly an agent checks. A best from one that checks less is stale.
inline constexpr const char* rules_key = "verification rules";
inline constexpr const char* present_rules = "2";

/// The entries under the first three keys. An empty value is left out.
RunContext dependencies_in(const RunContext& context);

/// Whether new measurements outdate those that rest on `stored`. A round whose entries all pass
/// (`only_confirms`) gives no reason to doubt what was verified in another way.
bool outdates(const RunContext& context, const RunContext& stored, bool only_confirms);

} // namespace crosstune::inline schema
