-- JSON: the metrics of a sweep that profiles.
ALTER TABLE sweeps ADD COLUMN metrics TEXT;

-- What each job of the kind 'profile' is asked for. Two labels may come to the same settings.
CREATE TABLE profiles (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs,
    label TEXT NOT NULL,
    settings TEXT NOT NULL, -- JSON with sorted keys
    measurement INTEGER REFERENCES measurements
) STRICT;
CREATE INDEX profiles_by_job ON profiles (job);
