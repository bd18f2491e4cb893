-- Kernels of one application are its implementations. Imported results are the version 'imported'
-- of a kernel, which has no bundle.
ALTER TABLE kernels ADD COLUMN application TEXT NOT NULL DEFAULT '';
UPDATE kernels SET application = name;
CREATE INDEX kernels_by_application ON kernels (application);

-- Distinct settings measured, and how many the space had in the latest sweep.
ALTER TABLE series ADD COLUMN visited INTEGER NOT NULL DEFAULT 0;
ALTER TABLE series ADD COLUMN space INTEGER NOT NULL DEFAULT 0;
UPDATE series SET visited = (SELECT count(DISTINCT settings) FROM measurements WHERE series = series.id);

CREATE INDEX measurements_that_failed ON measurements (series) WHERE status <> 'ok';

-- Settings that a cross-application runs on request, as a JSON list.
ALTER TABLE jobs ADD COLUMN requested TEXT NOT NULL DEFAULT '[]';

CREATE TABLE platform_aliases (
    alias TEXT PRIMARY KEY,
    platform INTEGER NOT NULL REFERENCES platforms
) STRICT;

-- The next three follow from the measurements, and are brought up to date by each import.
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
