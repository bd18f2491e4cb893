-- Nodes that a sweep was started for without knowing their platforms.
CREATE TABLE node_kinds (
    sweep INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    label TEXT NOT NULL,
    problems TEXT NOT NULL, -- a JSON list of texts
    wanted TEXT NOT NULL, -- a JSON list: the sweep's choice among the platforms
    platforms TEXT, -- a JSON list of the names that the first agent offered; NULL until it comes
    note TEXT NOT NULL DEFAULT '',
    noted_ms INTEGER,
    error TEXT,
    PRIMARY KEY (sweep, label)
) STRICT;
CREATE INDEX node_kinds_by_label ON node_kinds (label);

CREATE VIEW awaited_node_kinds AS
SELECT n.* FROM node_kinds n JOIN sweeps s ON s.id = n.sweep
WHERE n.platforms IS NULL AND n.error IS NULL AND NOT s.cancelled;

-- These take only the work of the sweeps that name their label.
CREATE VIEW dedicated_agents AS SELECT id, label FROM agents WHERE label GLOB 'crosstune-*';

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
