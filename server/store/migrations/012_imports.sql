-- One file that added results.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file TEXT NOT NULL,
    kernels TEXT NOT NULL, -- a JSON list of names
    platforms TEXT NOT NULL, -- likewise
    imported_ms INTEGER, -- null if it is not known
    imported_by TEXT NOT NULL
) STRICT;

-- The ids of the measurements that the file holds, also those that were stored before it.
CREATE TABLE import_ranges (
    import INTEGER NOT NULL REFERENCES imports,
    first_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    PRIMARY KEY (import, first_id)
) STRICT, WITHOUT ROWID;

-- Earlier imports left only the file's name with each row. They are told apart by that, by the
-- kernel, and by the platform where an option named it.
CREATE TABLE earlier_ranges AS
SELECT json_extract(c.description, '$.imported_from') AS file, k.name AS kernel, p.name AS platform,
    iif(json_extract(c.description, '$.device') = '', p.name, '') AS given, first_id, last_id
FROM (
    SELECT series, context, min(id) AS first_id, max(id) AS last_id FROM (
        SELECT id, series, context,
            id - row_number() OVER (PARTITION BY series, context ORDER BY id) AS run
        FROM measurements NOT INDEXED WHERE series IN (
            SELECT s.id FROM series s JOIN kernels k ON k.id = s.kernel WHERE k.version = 'imported'))
    GROUP BY series, context, run) r
JOIN contexts c ON c.id = r.context JOIN series s ON s.id = r.series
JOIN kernels k ON k.id = s.kernel JOIN platforms p ON p.id = s.platform
WHERE file IS NOT NULL;
CREATE TABLE earlier_imports AS
SELECT row_number() OVER (ORDER BY min(first_id)) AS id, file, kernel, given,
    json_group_array(DISTINCT platform) AS platforms
FROM earlier_ranges GROUP BY file, kernel, given;
INSERT INTO imports SELECT id, file, json_array(kernel), platforms, NULL, '' FROM earlier_imports;
INSERT INTO import_ranges
SELECT id, first_id, last_id FROM earlier_ranges JOIN earlier_imports USING (file, kernel, given);
DROP TABLE earlier_ranges;
DROP TABLE earlier_imports;

-- A withdrawal of an import has no node.
ALTER TABLE withdrawals ADD COLUMN import INTEGER REFERENCES imports;

-- Imported rows that do not count: they were withdrawn, or an alias made them a repeat of another
-- row. They keep their series by name, so that a kernel, problem or platform can go with its rows.
CREATE TABLE inactive_series (
    id INTEGER PRIMARY KEY,
    kernel TEXT NOT NULL,
    application TEXT NOT NULL,
    problem TEXT NOT NULL,
    platform TEXT NOT NULL, -- the name or alias that the rows came under
    description TEXT -- JSON, of that platform
) STRICT;

CREATE TABLE inactive_measurements (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES inactive_series,
    withdrawal INTEGER REFERENCES withdrawals, -- null for a repeat
    settings TEXT NOT NULL,
    status TEXT NOT NULL,
    time_ns REAL,
    samples_ns BLOB NOT NULL,
    message TEXT NOT NULL,
    context INTEGER NOT NULL REFERENCES contexts,
    measured_ms INTEGER NOT NULL,
    metrics TEXT NOT NULL
) STRICT;
CREATE INDEX inactive_by_series ON inactive_measurements (series, withdrawal);
CREATE INDEX inactive_by_withdrawal ON inactive_measurements (withdrawal);

-- JSON: the platform that had this name, which comes back if the alias is undone.
ALTER TABLE platform_aliases ADD COLUMN description TEXT;

-- Each value that each parameter has in a series of imported results, as JSON settings with one
-- member. It follows from the measurements, and is filled when its kernel next gets an import.
CREATE TABLE imported_values (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    name TEXT NOT NULL,
    setting TEXT NOT NULL,
    PRIMARY KEY (series, name, setting)
) STRICT, WITHOUT ROWID;
CREATE INDEX imported_cells_by_destination ON imported_cells (destination);

-- Settings that once gave a wrong result are no best, whatever later rows say.
DELETE FROM imported_bests WHERE EXISTS (
    SELECT 1 FROM measurements WHERE series = imported_bests.series AND status = 'wrong_result'
    AND settings = json_extract(imported_bests.settings, '$[0]'));

-- Enough of each pruned measurement to know it when a merge offers it again.
CREATE TABLE pruned_measurements (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    digest INTEGER NOT NULL,
    PRIMARY KEY (series, digest)
) STRICT, WITHOUT ROWID;
CREATE INDEX withdrawn_by_settings ON withdrawn_measurements (series, settings);
