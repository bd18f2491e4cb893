-- Rises whenever a look-up of the kernel could get another answer, so that answers can be kept.
-- Revisions are drawn from one sequence, which lets a reader ask for all that changed since one.
ALTER TABLE kernels ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
CREATE INDEX kernels_by_revision ON kernels (revision);

-- Inserting a kernel's id here raises its revision; NULL raises them all.
CREATE VIEW changed_kernels (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER raise_revision INSTEAD OF INSERT ON changed_kernels
BEGIN
    UPDATE kernels SET revision = (SELECT max(revision) + 1 FROM kernels)
    WHERE id = new.id OR new.id IS NULL;
END;

CREATE TRIGGER bundle_added AFTER INSERT ON bundles
BEGIN INSERT INTO changed_kernels VALUES (new.kernel); END;
CREATE TRIGGER bundle_resubmitted AFTER UPDATE ON bundles
BEGIN INSERT INTO changed_kernels VALUES (new.kernel); END;
CREATE TRIGGER round_added AFTER INSERT ON rounds
BEGIN INSERT INTO changed_kernels SELECT kernel FROM series WHERE id = new.series; END;
-- Every import and every job ends by counting.
CREATE TRIGGER series_counted AFTER UPDATE OF visited ON series
BEGIN INSERT INTO changed_kernels VALUES (new.kernel); END;
CREATE TRIGGER platform_added AFTER INSERT ON platforms
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;
CREATE TRIGGER alias_added AFTER INSERT ON platform_aliases
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;
-- An answer is kept under the whole request, with the token that was valid then.
CREATE TRIGGER token_removed AFTER DELETE ON tokens
BEGIN INSERT INTO changed_kernels VALUES (NULL); END;

-- Look-ups in applications that had no exact answer. None of the names need be known here.
CREATE TABLE misses (
    kernel TEXT NOT NULL, -- NAME or NAME@HASH
    problem TEXT NOT NULL,
    platform TEXT NOT NULL, -- JSON: its name or its description
    reports INTEGER NOT NULL,
    reported_ms INTEGER NOT NULL,
    PRIMARY KEY (kernel, problem, platform)
) STRICT, WITHOUT ROWID;
