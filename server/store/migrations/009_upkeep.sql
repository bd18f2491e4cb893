-- Counting the rows of a large table takes seconds, and every scrape of the metrics asks. So they
-- are the ids given out, less those removed; a trigger on each insert would halve its speed.
CREATE TABLE removals (measurements INTEGER NOT NULL) STRICT;
CREATE VIEW tally (measurements) AS SELECT coalesce(
    (SELECT seq FROM sqlite_sequence WHERE name = 'measurements'),
    (SELECT max(id) FROM measurements), 0) - measurements FROM removals;
INSERT INTO removals VALUES (0);
UPDATE removals SET measurements = (SELECT * FROM tally) - (SELECT count(*) FROM measurements);
CREATE TRIGGER measurement_removed AFTER DELETE ON measurements
BEGIN UPDATE removals SET measurements = measurements + 1; END;

-- What a node measured between two times, by its own clock, no longer counts.
CREATE TABLE withdrawals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node TEXT NOT NULL,
    platform INTEGER REFERENCES platforms, -- null for all
    since_ms INTEGER,
    until_ms INTEGER NOT NULL,
    reason TEXT NOT NULL,
    withdrawn_by TEXT NOT NULL
) STRICT;

-- The rows move to these two tables whole, so that no query can overlook a mark. A column that is
-- added to the originals must be added here.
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

-- The measurement that a profile had, while that is withdrawn.
ALTER TABLE profiles ADD COLUMN withdrawn INTEGER;
CREATE INDEX profiles_by_measurement ON profiles (measurement);
