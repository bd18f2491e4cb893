ALTER TABLE agents ADD COLUMN protocol INTEGER NOT NULL DEFAULT 1;
ALTER TABLE agents ADD COLUMN label TEXT NOT NULL DEFAULT '';
-- JSON: the names of the only kernels that it runs; empty for all.
ALTER TABLE agents ADD COLUMN kernels TEXT NOT NULL DEFAULT '[]';

-- Each agent with each kernel version that it runs.
CREATE VIEW agent_kernels (agent, kernel) AS
SELECT a.id, k.id FROM agents a, kernels k
WHERE a.kernels = '[]' OR k.name IN (SELECT value FROM json_each(a.kernels));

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

CREATE TRIGGER recheck_added AFTER INSERT ON rechecks
BEGIN INSERT INTO changed_kernels SELECT kernel FROM series WHERE id = new.series; END;
CREATE TRIGGER recheck_widened AFTER UPDATE OF later ON rechecks
BEGIN INSERT INTO changed_kernels SELECT kernel FROM series WHERE id = new.series; END;
