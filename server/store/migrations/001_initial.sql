-- Times ending in _ms are milliseconds since the Unix epoch, by the server's clock.

CREATE TABLE identity (id TEXT NOT NULL) STRICT;
INSERT INTO identity VALUES (lower(hex(randomblob(12))));

CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    created_ms INTEGER NOT NULL
) STRICT;

-- One row for each version of a kernel.
CREATE TABLE kernels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    UNIQUE (name, version)
) STRICT;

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

CREATE TABLE platforms (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL -- JSON
) STRICT;

-- One kernel version, problem and platform: what has a best.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    kernel INTEGER NOT NULL REFERENCES kernels,
    problem TEXT NOT NULL, -- nx=256,ny=256
    platform INTEGER NOT NULL REFERENCES platforms,
    UNIQUE (kernel, problem, platform)
) STRICT;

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
    measured_ms INTEGER NOT NULL -- by the agent's clock
) STRICT;
CREATE INDEX measurements_by_settings ON measurements (series, settings);
CREATE INDEX measurements_by_round ON measurements (round) WHERE round IS NOT NULL;

CREATE TRIGGER measurements_never_change BEFORE UPDATE ON measurements
BEGIN
    SELECT raise(ABORT, 'a measurement is never changed');
END;

-- `holder` is 0 under `serve`. Otherwise it is the byte of the lock file that the command with
-- the embedded server holds for as long as it lives.
CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    node TEXT NOT NULL,
    holder INTEGER NOT NULL,
    seen_ms INTEGER NOT NULL,
    expires_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE agent_platforms (
    platform INTEGER NOT NULL REFERENCES platforms,
    agent TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    PRIMARY KEY (platform, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX agent_platforms_by_agent ON agent_platforms (agent);

CREATE TABLE sweeps (
    id INTEGER PRIMARY KEY,
    bundle INTEGER NOT NULL REFERENCES bundles,
    search TEXT NOT NULL, -- JSON
    warnings TEXT NOT NULL, -- JSON
    holder INTEGER NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0,
    submitted_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    series INTEGER NOT NULL REFERENCES series,
    state TEXT NOT NULL DEFAULT 'queued',
    lease TEXT,
    agent TEXT,
    expires_ms INTEGER,
    leases_lost INTEGER NOT NULL DEFAULT 0,
    progress TEXT NOT NULL DEFAULT '{}', -- JSON
    error TEXT
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, series);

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
    bundle INTEGER NOT NULL REFERENCES bundles
) STRICT;

CREATE TABLE batches (
    lease TEXT NOT NULL REFERENCES leases,
    number INTEGER NOT NULL,
    PRIMARY KEY (lease, number)
) STRICT, WITHOUT ROWID;
