-- Identical agents share a search. Each share is a job, and its parent waits for them all.
ALTER TABLE jobs ADD COLUMN parent INTEGER REFERENCES jobs;
ALTER TABLE jobs ADD COLUMN share TEXT; -- JSON
CREATE INDEX jobs_by_parent ON jobs (parent) WHERE parent IS NOT NULL;

-- Of a parent: the waves of shares that it has had, and how much of a time budget they took.
ALTER TABLE jobs ADD COLUMN waves INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN spent_s REAL NOT NULL DEFAULT 0;

-- Variants raced, over all of the job's leases.
ALTER TABLE jobs ADD COLUMN measured INTEGER NOT NULL DEFAULT 0;
