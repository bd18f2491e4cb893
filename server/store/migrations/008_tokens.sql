-- A revoked token's row is deleted, and its id is never used again.
ALTER TABLE tokens RENAME TO unnamed_tokens;
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    kernels TEXT NOT NULL DEFAULT '[]', -- JSON; empty for all
    in_file INTEGER NOT NULL DEFAULT 0, -- the one that `serve` wrote to FILE.token
    created_ms INTEGER NOT NULL
) STRICT;
INSERT INTO tokens (sha256, name, role, in_file, created_ms)
SELECT sha256, 'admin', role, 1, created_ms FROM unnamed_tokens;
DROP TABLE unnamed_tokens;

-- The id of the token that an agent came with, and the name of the one that took a lease. Both are
-- null where a command ran the agent itself.
ALTER TABLE agents ADD COLUMN token INTEGER;
ALTER TABLE leases ADD COLUMN taken_by TEXT;

ALTER TABLE sweeps ADD COLUMN submitted_by TEXT NOT NULL DEFAULT '';

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    who TEXT NOT NULL,
    token INTEGER,
    action TEXT NOT NULL
) STRICT;
