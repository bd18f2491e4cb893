-- The whole schema, from which new databases are made. The numbered files beside it bring the
-- databases of earlier releases to the same definitions, word for word but for comments. So a new
-- column goes last, here and there, and a released migration is never edited.
--
-- Times ending in _ms are milliseconds since the Unix epoch, by the server's clock.

-- What tells this database from every other but its own copies.
CREATE TABLE identity (id TEXT NOT NULL) STRICT;
INSERT INTO identity VALUES (lower(hex(randomblob(12))));

---- Kernels ---------------------------------------------------------------------------------------

-- One row for each version. Imported results are the version 'imported', which has no bundle.
CREATE TABLE kernels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    application TEXT NOT NULL DEFAULT '', -- whose implementations are compared with each other
    revision INTEGER NOT NULL DEFAULT 0, -- see changed_kernels
    whole_revision INTEGER NOT NULL DEFAULT 0, -- the latest that was not a change to one series
    UNIQUE (name, version)
) STRICT;
CREATE INDEX kernels_by_application ON kernels (application);
CREATE INDEX kernels_by_revision ON kernels (revision);

-- A version as it was submitted. Bundles of one version differ in their values, constraints,
-- default or limits; the one with the highest recency counts. The same files make another version
-- when the portable library's revision rises.
CREATE TABLE bundles (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    kernel INTEGER NOT NULL REFERENCES kernels,
    manifest TEXT NOT NULL,
    recency INTEGER NOT NULL,
    submitted_ms INTEGER NOT NULL,
    unused TEXT, -- JSON: the parameters that nothing in it uses; null until its files are read
    UNIQUE (hash, kernel)
) STRICT;
CREATE INDEX bundles_by_kernel ON bundles (kernel, recency);

CREATE TABLE contents (sha256 TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

CREATE TABLE bundle_files (
    bundle INTEGER NOT NULL REFERENCES bundles,
    path TEXT NOT NULL,
    sha256 TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (bundle, path)
) STRICT, WITHOUT ROWID;

---- Platforms -------------------------------------------------------------------------------------

CREATE TABLE platforms (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE platform_aliases (
    alias TEXT PRIMARY KEY,
    platform INTEGER NOT NULL REFERENCES platforms,
    description TEXT -- JSON: the platform that had this name, which comes back if it is undone
) STRICT;

-- The compiler, driver and libraries that each node last reported, named as in a context.
CREATE TABLE node_software (
    platform INTEGER NOT NULL REFERENCES platforms,
    node TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (platform, node, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX node_software_by_version ON node_software (platform, name, version);

-- The shared libraries that rounds have run with, which agents are asked about.
CREATE TABLE platform_libraries (
    platform INTEGER NOT NULL REFERENCES platforms,
    path TEXT NOT NULL,
    PRIMARY KEY (platform, path)
) STRICT, WITHOUT ROWID;

---- Results ---------------------------------------------------------------------------------------

-- One kernel version, problem and platform: what has a best.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    kernel INTEGER NOT NULL REFERENCES kernels,
    problem TEXT NOT NULL, -- nx=256,ny=256
    platform INTEGER NOT NULL REFERENCES platforms,
    visited INTEGER NOT NULL DEFAULT 0, -- distinct settings measured
    space INTEGER NOT NULL DEFAULT 0, -- how many the space had in the latest sweep
    dependencies TEXT NOT NULL DEFAULT '{}', -- JSON: what its measurements depend on; see outdated
    dependencies_ms INTEGER NOT NULL DEFAULT 0, -- since when
    revision INTEGER NOT NULL DEFAULT 0, -- see changed_series
    stored INTEGER NOT NULL DEFAULT 0, -- how many measurements it has
    UNIQUE (kernel, problem, platform)
) STRICT;
-- For a search's sources, and for a reader who asks what has changed since a revision.
CREATE INDEX series_by_revision ON series (kernel, revision);
CREATE INDEX series_by_platform ON series (platform, kernel) WHERE visited > 0;

-- JSON: where something was measured (node, driver, libraries, thread binding).
CREATE TABLE contexts (id INTEGER PRIMARY KEY, description TEXT NOT NULL UNIQUE) STRICT;

-- The winner of a series' latest round is its best.
-- Its ids, and those of measurements, are never used twice, so a withdrawn row keeps its place.
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    series INTEGER NOT NULL REFERENCES series,
    kind TEXT NOT NULL, -- of the job that ran it
    winner TEXT
) STRICT;
CREATE INDEX rounds_by_series ON rounds (series);

CREATE TABLE measurements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    series INTEGER NOT NULL REFERENCES series,
    settings TEXT NOT NULL, -- JSON with sorted keys
    status TEXT NOT NULL,
    time_ns REAL,
    samples_ns BLOB NOT NULL, -- little-endian doubles
    message TEXT NOT NULL,
    limit_s REAL,
    limit_compiling INTEGER NOT NULL,
    round INTEGER REFERENCES rounds,
    context INTEGER NOT NULL REFERENCES contexts,
    load REAL NOT NULL,
    measured_ms INTEGER NOT NULL, -- by the agent's clock
    metrics TEXT NOT NULL DEFAULT '{}' -- JSON: numbers by name
) STRICT;
CREATE INDEX measurements_by_settings ON measurements (series, settings);
CREATE INDEX measurements_by_round ON measurements (round) WHERE round IS NOT NULL;
CREATE INDEX measurements_that_failed ON measurements (series) WHERE status <> 'ok';

CREATE TRIGGER measurements_never_change BEFORE UPDATE ON measurements
BEGIN SELECT raise(ABORT, 'a measurement is never changed'); END;

-- Counting the rows of a large table takes seconds, and every scrape of the metrics asks. So they
-- are the ids given out, less those removed; a trigger on each insert would halve its speed.
CREATE TABLE removals (measurements INTEGER NOT NULL) STRICT;
INSERT INTO removals VALUES (0);
CREATE VIEW tally (measurements) AS SELECT coalesce(
    (SELECT seq FROM sqlite_sequence WHERE name = 'measurements'),
    (SELECT max(id) FROM measurements), 0) - measurements FROM removals;
CREATE TRIGGER measurement_removed AFTER DELETE ON measurements
BEGIN
    UPDATE removals SET measurements = measurements + 1;
    UPDATE series SET stored = stored - 1 WHERE id = old.series;
END;

-- A series' measurements with this context depend on something that has changed. They stay, and
-- answers read the two views in place of the tables.
CREATE TABLE outdated (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    context INTEGER NOT NULL REFERENCES contexts,
    since INTEGER NOT NULL, -- the last measurement's id then
    PRIMARY KEY (series, context)
) STRICT, WITHOUT ROWID;
CREATE VIEW current_measurements AS SELECT * FROM measurements m
WHERE NOT EXISTS (SELECT 1 FROM outdated o WHERE o.series = m.series AND o.context = m.context);
CREATE VIEW current_rounds AS SELECT * FROM rounds r
WHERE NOT EXISTS (
    SELECT 1 FROM outdated o WHERE o.series = r.series
    AND o.context = (SELECT context FROM measurements WHERE round = r.id LIMIT 1));

-- A series' best is stale while it has a row here that has not been checked.
CREATE TABLE rechecks (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    earlier TEXT NOT NULL, -- JSON: by name, the versions that the best was measured with
    later TEXT NOT NULL, -- JSON: the versions that took their place
    wanted INTEGER NOT NULL, -- 0 for a superseded version of a kernel, which gets no job
    noticed_ms INTEGER NOT NULL,
    earlier_time_ns REAL,
    lease TEXT, -- whose round will be the check
    checked_ms INTEGER,
    time_ns REAL,
    slowdown REAL
) STRICT;
CREATE INDEX rechecks_by_series ON rechecks (series);
CREATE UNIQUE INDEX rechecks_open ON rechecks (series) WHERE checked_ms IS NULL;
CREATE INDEX rechecks_due ON rechecks (series) WHERE checked_ms IS NULL AND wanted;

-- A row each time that another kernel version or platform becomes the fastest for an application,
-- a problem and a device.
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    application TEXT NOT NULL,
    problem TEXT NOT NULL,
    device TEXT NOT NULL,
    kernel TEXT NOT NULL,
    version TEXT NOT NULL,
    platform TEXT NOT NULL,
    time_ns REAL NOT NULL,
    since_ms INTEGER NOT NULL
) STRICT;
CREATE INDEX records_by_application ON records (application, problem, device);

---- Look-ups --------------------------------------------------------------------------------------

-- A kernel's revision rises whenever a look-up could get another answer, so that answers can be
-- cached. Revisions come from one sequence, which lets a reader ask for all that changed since one.
-- Inserting a kernel's id here raises its revision; NULL raises them all.
CREATE VIEW changed_kernels (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER raise_revision INSTEAD OF INSERT ON changed_kernels
BEGIN
    UPDATE kernels SET revision = (SELECT max(revision) + 1 FROM kernels),
        whole_revision = (SELECT max(revision) + 1 FROM kernels)
    WHERE id = new.id OR new.id IS NULL;
END;
-- Inserting a series' id here raises its kernel's revision, and gives the series the same one.
CREATE VIEW changed_series (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER raise_series_revision INSTEAD OF INSERT ON changed_series
BEGIN
    UPDATE kernels SET revision = (SELECT max(revision) + 1 FROM kernels)
    WHERE id = (SELECT kernel FROM series WHERE id = new.id);
    UPDATE series SET revision = (SELECT max(revision) FROM kernels) WHERE id = new.id;
END;
CREATE TRIGGER bundle_added AFTER INSERT ON bundles
BEGIN INSERT INTO changed_kernels VALUES (new.kernel); END;
CREATE TRIGGER bundle_resubmitted AFTER UPDATE ON bundles
BEGIN INSERT INTO changed_kernels VALUES (new.kernel); END;
CREATE TRIGGER round_added AFTER INSERT ON rounds
BEGIN INSERT INTO changed_series VALUES (new.series); END;
-- Every import and every job ends by counting.
CREATE TRIGGER series_counted AFTER UPDATE OF visited ON series
BEGIN INSERT INTO changed_series VALUES (new.id); END;
CREATE TRIGGER platform_added AFTER INSERT ON platforms
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;
CREATE TRIGGER series_added AFTER INSERT ON series
BEGIN INSERT INTO changed_series VALUES (new.id); END;
CREATE TRIGGER platform_changed AFTER UPDATE OF description ON platforms
WHEN json_remove(new.description, '$.memory_bytes') <> json_remove(old.description, '$.memory_bytes')
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;
CREATE TRIGGER alias_added AFTER INSERT ON platform_aliases
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;
CREATE TRIGGER recheck_added AFTER INSERT ON rechecks
BEGIN INSERT INTO changed_series VALUES (new.series); END;
CREATE TRIGGER recheck_widened AFTER UPDATE OF later ON rechecks
BEGIN INSERT INTO changed_series VALUES (new.series); END;

-- What a server has worked out for look-ups in large kernels, so that it starts quickly. A row whose
-- basis no longer holds is made again, and so is one that is missing.
CREATE TABLE problem_summaries (
    kernel INTEGER NOT NULL REFERENCES kernels ON DELETE CASCADE,
    problem TEXT NOT NULL,
    basis INTEGER NOT NULL, -- a hash of all that it was made from
    settings TEXT NOT NULL, -- those that are kept, each on a line
    wrong TEXT NOT NULL, -- a JSON list: a platform or '' for all, then settings, and so on
    PRIMARY KEY (kernel, problem)
) STRICT;

CREATE TABLE series_summaries (
    series INTEGER PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    basis INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    best TEXT NOT NULL, -- empty if it has none
    report TEXT NOT NULL, -- the answer to a look-up
    time_ns REAL,
    measured_at TEXT,
    last_measured_ms INTEGER NOT NULL,
    failed TEXT NOT NULL, -- settings, each on a line
    figures BLOB NOT NULL -- pairs of 32-bit numbers: a line of the problem's, and 10,000 x efficiency
) STRICT;

-- Look-ups in applications that had no exact answer. None of the names need be known here.
CREATE TABLE misses (
    kernel TEXT NOT NULL, -- NAME or NAME@HASH
    problem TEXT NOT NULL,
    platform TEXT NOT NULL, -- JSON: its name or its description
    reports INTEGER NOT NULL,
    reported_ms INTEGER NOT NULL,
    PRIMARY KEY (kernel, problem, platform)
) STRICT, WITHOUT ROWID;

---- Tokens and agents -----------------------------------------------------------------------------

-- A revoked token's row is deleted, and its id is never used again.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    kernels TEXT NOT NULL DEFAULT '[]', -- JSON; empty for all
    in_file INTEGER NOT NULL DEFAULT 0, -- the one that `serve` wrote to FILE.token
    created_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    who TEXT NOT NULL,
    token INTEGER,
    action TEXT NOT NULL
) STRICT;

-- `holder` is 0 under `serve`. Otherwise it is the byte of the lock file that the command with
-- the embedded server holds for as long as it lives.
CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    node TEXT NOT NULL,
    holder INTEGER NOT NULL,
    seen_ms INTEGER NOT NULL,
    expires_ms INTEGER NOT NULL,
    protocol INTEGER NOT NULL DEFAULT 1,
    label TEXT NOT NULL DEFAULT '',
    kernels TEXT NOT NULL DEFAULT '[]', -- JSON: the only kernels that it runs; empty for all
    token INTEGER -- that it came with; null where a command ran the agent itself
) STRICT;

CREATE TABLE agent_platforms (
    platform INTEGER NOT NULL REFERENCES platforms,
    agent TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    PRIMARY KEY (platform, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX agent_platforms_by_agent ON agent_platforms (agent);

-- Each agent with each kernel version that it runs.
CREATE VIEW agent_kernels (agent, kernel) AS
SELECT a.id, k.id FROM agents a, kernels k
WHERE a.kernels = '[]' OR k.name IN (SELECT value FROM json_each(a.kernels));

-- These take only the work of the sweeps that name their label.
CREATE VIEW dedicated_agents AS SELECT id, label FROM agents WHERE label GLOB 'crosstune-*';

---- Sweeps and jobs -------------------------------------------------------------------------------

-- A sweep's own agents run only code and values of its `owner`.
CREATE TABLE sweeps (
    id INTEGER PRIMARY KEY,
    bundle INTEGER NOT NULL REFERENCES bundles,
    search TEXT NOT NULL, -- JSON
    warnings TEXT NOT NULL, -- JSON
    holder INTEGER NOT NULL, -- as for agents
    cancelled INTEGER NOT NULL DEFAULT 0,
    submitted_ms INTEGER NOT NULL,
    metrics TEXT, -- JSON, if the sweep profiles
    submitted_by TEXT NOT NULL DEFAULT '',
    owner TEXT NOT NULL DEFAULT '', -- the token's name, or 'admin' for whoever wrote to the file
    brought_code INTEGER NOT NULL DEFAULT 0 -- 0 where it only named a kernel that was stored
) STRICT;
CREATE INDEX sweeps_by_bundle ON sweeps (bundle);

-- Nodes that a sweep was started for without knowing their platforms.
CREATE TABLE node_kinds (
    sweep INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    label TEXT NOT NULL,
    problems TEXT NOT NULL, -- a JSON list of texts
    wanted TEXT NOT NULL, -- a JSON list: the sweep's choice among the platforms
    platforms TEXT, -- a JSON list of the names that the first agent offered; null until it comes
    note TEXT NOT NULL DEFAULT '',
    noted_ms INTEGER,
    error TEXT,
    PRIMARY KEY (sweep, label)
) STRICT;
CREATE INDEX node_kinds_by_label ON node_kinds (label);
CREATE VIEW awaited_node_kinds AS
SELECT n.* FROM node_kinds n JOIN sweeps s ON s.id = n.sweep
WHERE n.platforms IS NULL AND n.error IS NULL AND NOT s.cancelled;

-- scheduler/jobs.hpp shows the states. Identical agents share a search: each share is a job, and
-- its parent waits for them all.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    series INTEGER NOT NULL REFERENCES series,
    state TEXT NOT NULL DEFAULT 'queued',
    lease TEXT,
    agent TEXT,
    expires_ms INTEGER,
    leases_lost INTEGER NOT NULL DEFAULT 0, -- in a row, with nothing measured
    progress TEXT NOT NULL DEFAULT '{}', -- JSON
    error TEXT,
    requested TEXT NOT NULL DEFAULT '[]', -- JSON: settings that a cross-application is asked to run
    parent INTEGER REFERENCES jobs,
    share TEXT, -- JSON
    waves INTEGER NOT NULL DEFAULT 0, -- how often it has been split
    spent_s REAL NOT NULL DEFAULT 0, -- of a time budget
    measured INTEGER NOT NULL DEFAULT 0, -- variants raced, over all of its leases
    platform INTEGER, -- that of its series, so that an index can have it
    last_measurement INTEGER -- see job_done
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, series);
CREATE INDEX jobs_by_parent ON jobs (parent) WHERE parent IS NOT NULL;
-- With a thousand agents, no poll or heartbeat may look through all the open jobs. The first of
-- these has them in the order in which they are leased.
CREATE INDEX jobs_in_turn ON jobs (platform, kind = 'cross_apply', coalesce(parent, id), id)
WHERE state = 'queued';
CREATE INDEX jobs_by_expiry ON jobs (expires_ms) WHERE state = 'leased';
CREATE INDEX jobs_by_agent ON jobs (agent) WHERE state = 'leased';

CREATE TRIGGER job_added AFTER INSERT ON jobs
BEGIN
    UPDATE jobs SET platform = (SELECT platform FROM series WHERE id = new.series) WHERE id = new.id;
END;

-- A tuning job that is done notes the last measurement that its sweep's result goes by. The sweep's
-- own cross-application moves that on, until another sweep has tuned the series.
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

-- A tuning job belongs to one sweep, and a cross-application to all that wait for it.
CREATE TABLE sweep_jobs (
    sweep INTEGER NOT NULL REFERENCES sweeps,
    job INTEGER NOT NULL REFERENCES jobs,
    PRIMARY KEY (sweep, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX sweep_jobs_by_job ON sweep_jobs (job);

-- Kept after they end, so that a batch from a spool finds its place however late it comes.
CREATE TABLE leases (
    id TEXT PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs,
    bundle INTEGER NOT NULL REFERENCES bundles,
    taken_by TEXT -- the token's name; null where a command ran the agent itself
) STRICT;

CREATE TABLE batches (
    lease TEXT NOT NULL REFERENCES leases,
    number INTEGER NOT NULL,
    PRIMARY KEY (lease, number)
) STRICT, WITHOUT ROWID;

-- What each job of the kind 'profile' is asked for. Two labels may come to the same settings.
CREATE TABLE profiles (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs,
    label TEXT NOT NULL,
    settings TEXT NOT NULL, -- JSON with sorted keys
    measurement INTEGER REFERENCES measurements,
    withdrawn INTEGER -- the measurement that it had, while that is withdrawn
) STRICT;
CREATE INDEX profiles_by_job ON profiles (job);
CREATE INDEX profiles_by_measurement ON profiles (measurement);

-- What a job file brought here. `origin` is the identity of the database that wrote it.
CREATE TABLE carried_sweeps (
    sweep INTEGER PRIMARY KEY REFERENCES sweeps ON DELETE CASCADE,
    origin TEXT NOT NULL,
    origin_sweep INTEGER NOT NULL
) STRICT;

-- These do not go back to their origin, which may have pruned or withdrawn them since.
CREATE TABLE carried_measurements (
    measurement INTEGER PRIMARY KEY REFERENCES measurements ON DELETE CASCADE,
    origin TEXT NOT NULL
) STRICT;

---- Imports ---------------------------------------------------------------------------------------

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

-- The next four follow from the measurements, and are brought up to date by each import.
CREATE TABLE imported_bests (
    series INTEGER PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    settings TEXT NOT NULL, -- a JSON list: the best, then its closest near-ties
    time_ns REAL NOT NULL
) STRICT;

CREATE TABLE imported_ties (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    settings TEXT NOT NULL,
    PRIMARY KEY (series, settings)
) STRICT, WITHOUT ROWID;

CREATE TABLE imported_cells (
    source INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    destination INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    efficiency REAL, -- null if missing, 0 if failed
    low REAL,
    high REAL,
    tie_low REAL,
    tie_high REAL,
    reason TEXT,
    PRIMARY KEY (source, destination)
) STRICT, WITHOUT ROWID;
CREATE INDEX imported_cells_by_destination ON imported_cells (destination);

-- Each value that each parameter has in a series. After a migration from format 11 it is empty
-- until the kernel next gets an import.
CREATE TABLE imported_values (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    name TEXT NOT NULL,
    setting TEXT NOT NULL, -- JSON settings with one member
    PRIMARY KEY (series, name, setting)
) STRICT, WITHOUT ROWID;

---- What no longer counts -------------------------------------------------------------------------

-- Of what a node measured between two times, by its own clock, or else of an import.
CREATE TABLE withdrawals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node TEXT NOT NULL, -- empty for an import
    platform INTEGER REFERENCES platforms, -- null for all
    since_ms INTEGER,
    until_ms INTEGER NOT NULL,
    reason TEXT NOT NULL,
    withdrawn_by TEXT NOT NULL,
    import INTEGER REFERENCES imports
) STRICT;

-- The rows move to these two tables whole, so that no query can overlook a flag. After the first,
-- their columns must be those of the originals, in the same order.
CREATE TABLE withdrawn_rounds (
    withdrawal INTEGER NOT NULL REFERENCES withdrawals,
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    kind TEXT NOT NULL,
    winner TEXT
) STRICT;

CREATE TABLE withdrawn_measurements (
    withdrawal INTEGER NOT NULL REFERENCES withdrawals,
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    settings TEXT NOT NULL,
    status TEXT NOT NULL,
    time_ns REAL,
    samples_ns BLOB NOT NULL,
    message TEXT NOT NULL,
    limit_s REAL,
    limit_compiling INTEGER NOT NULL,
    round INTEGER,
    context INTEGER NOT NULL REFERENCES contexts,
    load REAL NOT NULL,
    measured_ms INTEGER NOT NULL,
    metrics TEXT NOT NULL
) STRICT;
CREATE INDEX withdrawn_by_withdrawal ON withdrawn_measurements (withdrawal, series);
CREATE INDEX withdrawn_by_settings ON withdrawn_measurements (series, settings);

-- Imported rows that were withdrawn, or that an alias made a repeat of another row. They keep their
-- series by name, so that a kernel, problem or platform can go with its rows.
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

-- Enough of each pruned measurement to know it when a merge offers it again.
CREATE TABLE pruned_measurements (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    digest INTEGER NOT NULL,
    PRIMARY KEY (series, digest)
) STRICT, WITHOUT ROWID;
