-- From format 11, that of the first release. Where it creates something, schema.sql explains it.

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file TEXT NOT NULL,
    kernels TEXT NOT NULL,
    platforms TEXT NOT NULL,
    imported_ms INTEGER,
    imported_by TEXT NOT NULL
) STRICT;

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

ALTER TABLE withdrawals ADD COLUMN import INTEGER REFERENCES imports;

CREATE TABLE inactive_series (
    id INTEGER PRIMARY KEY,
    kernel TEXT NOT NULL,
    application TEXT NOT NULL,
    problem TEXT NOT NULL,
    platform TEXT NOT NULL,
    description TEXT
) STRICT;

CREATE TABLE inactive_measurements (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES inactive_series,
    withdrawal INTEGER REFERENCES withdrawals,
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

ALTER TABLE platform_aliases ADD COLUMN description TEXT;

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

CREATE TABLE pruned_measurements (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    digest INTEGER NOT NULL,
    PRIMARY KEY (series, digest)
) STRICT, WITHOUT ROWID;
CREATE INDEX withdrawn_by_settings ON withdrawn_measurements (series, settings);

ALTER TABLE series ADD COLUMN dependencies TEXT NOT NULL DEFAULT '{}';
ALTER TABLE series ADD COLUMN dependencies_ms INTEGER NOT NULL DEFAULT 0;

CREATE TABLE outdated (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    context INTEGER NOT NULL REFERENCES contexts,
    since INTEGER NOT NULL,
    PRIMARY KEY (series, context)
) STRICT, WITHOUT ROWID;

CREATE VIEW current_measurements AS SELECT * FROM measurements m
WHERE NOT EXISTS (SELECT 1 FROM outdated o WHERE o.series = m.series AND o.context = m.context);

CREATE VIEW current_rounds AS SELECT * FROM rounds r
WHERE NOT EXISTS (
    SELECT 1 FROM outdated o WHERE o.series = r.series
    AND o.context = (SELECT context FROM measurements WHERE round = r.id LIMIT 1));

-- Every best so far was checked on a few calls, and perhaps with a tolerance that passed anything.
INSERT INTO rechecks (series, earlier, later, wanted, noticed_ms)
SELECT s.id, '{"verification rules":"1"}', '{"verification rules":"2"}',
    k.id = (SELECT b.kernel FROM bundles b JOIN kernels o ON o.id = b.kernel
            WHERE o.name = k.name ORDER BY b.recency DESC LIMIT 1),
    1000 * CAST(strftime('%s') AS INTEGER)
FROM series s JOIN kernels k ON k.id = s.kernel
WHERE (SELECT winner FROM rounds WHERE series = s.id ORDER BY id DESC LIMIT 1) IS NOT NULL
ON CONFLICT (series) WHERE checked_ms IS NULL DO UPDATE
SET earlier = json_patch(earlier, excluded.earlier), later = json_patch(later, excluded.later),
    lease = NULL;

ALTER TABLE bundles ADD COLUMN unused TEXT;

ALTER TABLE jobs ADD COLUMN last_measurement INTEGER;

CREATE TRIGGER job_done AFTER UPDATE OF state ON jobs WHEN new.state = 'done' AND new.parent IS NULL
BEGIN
    UPDATE jobs SET last_measurement = (SELECT coalesce(max(id), 0) FROM measurements)
    WHERE id = iif(new.kind = 'tune', new.id, (
        SELECT max(id) FROM jobs
        WHERE state = 'done' AND series = new.series AND kind = 'tune' AND parent IS NULL))
    AND EXISTS (
        SELECT 1 FROM sweep_jobs own JOIN sweep_jobs ended ON ended.sweep = own.sweep
        WHERE own.job = jobs.id AND ended.job = new.id);
END;

-- Earlier jobs go by what was measured before the next sweep with a job for their series.
UPDATE jobs SET last_measurement = (
    SELECT coalesce(max(m.id), 0) FROM measurements m
    WHERE m.series = jobs.series AND m.measured_ms < coalesce((
        SELECT min(s.submitted_ms) FROM jobs later
        JOIN sweep_jobs sj ON sj.job = later.id JOIN sweeps s ON s.id = sj.sweep
        WHERE later.state = 'done' AND later.series = jobs.series AND later.id > jobs.id
        AND s.id > (SELECT max(sweep) FROM sweep_jobs WHERE job = jobs.id)), 1 << 62))
WHERE state = 'done' AND kind = 'tune' AND parent IS NULL;

ALTER TABLE sweeps ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE sweeps ADD COLUMN brought_code INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sweeps_by_bundle ON sweeps (bundle);
UPDATE sweeps SET owner = iif(holder <> 0, 'admin', submitted_by),
    brought_code = id = (SELECT min(id) FROM sweeps first WHERE first.bundle = sweeps.bundle);

ALTER TABLE series ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE kernels ADD COLUMN whole_revision INTEGER NOT NULL DEFAULT 0;
DROP TRIGGER raise_revision;
CREATE TRIGGER raise_revision INSTEAD OF INSERT ON changed_kernels
BEGIN
    UPDATE kernels SET revision = (SELECT max(revision) + 1 FROM kernels),
        whole_revision = (SELECT max(revision) + 1 FROM kernels)
    WHERE id = new.id OR new.id IS NULL;
END;
CREATE VIEW changed_series (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER raise_series_revision INSTEAD OF INSERT ON changed_series
BEGIN
    UPDATE kernels SET revision = (SELECT max(revision) + 1 FROM kernels)
    WHERE id = (SELECT kernel FROM series WHERE id = new.id);
    UPDATE series SET revision = (SELECT max(revision) FROM kernels) WHERE id = new.id;
END;
DROP TRIGGER round_added;
CREATE TRIGGER round_added AFTER INSERT ON rounds
BEGIN INSERT INTO changed_series VALUES (new.series); END;
DROP TRIGGER series_counted;
CREATE TRIGGER series_counted AFTER UPDATE OF visited ON series
BEGIN INSERT INTO changed_series VALUES (new.id); END;
DROP TRIGGER recheck_added;
CREATE TRIGGER recheck_added AFTER INSERT ON rechecks
BEGIN INSERT INTO changed_series VALUES (new.series); END;
DROP TRIGGER recheck_widened;
CREATE TRIGGER recheck_widened AFTER UPDATE OF later ON rechecks
BEGIN INSERT INTO changed_series VALUES (new.series); END;
CREATE TRIGGER series_added AFTER INSERT ON series
BEGIN INSERT INTO changed_series VALUES (new.id); END;
CREATE TRIGGER platform_changed AFTER UPDATE OF description ON platforms
WHEN json_remove(new.description, '$.memory_bytes') <> json_remove(old.description, '$.memory_bytes')
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;

ALTER TABLE series ADD COLUMN stored INTEGER NOT NULL DEFAULT 0;
UPDATE series SET stored = (SELECT count(*) FROM measurements WHERE series = series.id);
DROP TRIGGER measurement_removed;
CREATE TRIGGER measurement_removed AFTER DELETE ON measurements
BEGIN
    UPDATE removals SET measurements = measurements + 1;
    UPDATE series SET stored = stored - 1 WHERE id = old.series;
END;

CREATE INDEX series_by_revision ON series (kernel, revision);
CREATE INDEX series_by_platform ON series (platform, kernel) WHERE visited > 0;

CREATE TABLE problem_summaries (
    kernel INTEGER NOT NULL REFERENCES kernels ON DELETE CASCADE,
    problem TEXT NOT NULL,
    basis INTEGER NOT NULL,
    settings TEXT NOT NULL,
    wrong TEXT NOT NULL,
    PRIMARY KEY (kernel, problem)
) STRICT;

CREATE TABLE series_summaries (
    series INTEGER PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    basis INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    best TEXT NOT NULL,
    report TEXT NOT NULL,
    time_ns REAL,
    measured_at TEXT,
    last_measured_ms INTEGER NOT NULL,
    failed TEXT NOT NULL,
    figures BLOB NOT NULL
) STRICT;
