#pragma once

namespace crosstune::store {

/// SQLite moves a savepoint's journal from memory to a file in one write, and reports a full disk
/// for any write of 128 KiB or more. This has such a write made in parts. Call it once, after
/// `sqlite3_config` and before any database is opened.
void split_journal_writes();

} // namespace crosstune::store
