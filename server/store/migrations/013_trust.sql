-- JSON: what the series' current measurements rest on beside the kernel's version, and since when.
ALTER TABLE series ADD COLUMN dependencies TEXT NOT NULL DEFAULT '{}';
ALTER TABLE series ADD COLUMN dependencies_ms INTEGER NOT NULL DEFAULT 0;

-- A series' measurements with this context rest on something that has changed. They stay, and
-- answers read the two views in place of the tables. `since` is the last measurement's id then.
CREATE TABLE outdated (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    context INTEGER NOT NULL REFERENCES contexts,
    since INTEGER NOT NULL,
    PRIMARY KEY (series, context)
) STRICT, WITHOUT ROWID;

CREATE VIEW current_measurements AS SELECT * FROM measurements m
WHERE NOT EXISTS (SELECT 1 FROM outdated o WHERE o.series = m.series AND o.context = m.context);

CREATE VIEW current_rounds AS SELECT * FROM rounds r
WHERE NOT EXISTS (
    SELECT 1 FROM outdated o WHERE o.series = r.series
    AND o.context = (SELECT context FROM measurements WHERE round = r.id LIMIT 1));

-- Every best so far was checked on a few calls, and perhaps with a tolerance that passed anything.
INSERT INTO rechecks (series, earlier, later, wanted, noticed_ms)
SELECT s.id, '{"verification rules":"1"}', '{"verification rules":"2"}',
    k.id = (SELECT b.kernel FROM bundles b JOIN kernels o ON o.id = b.kernel
            WHERE o.name = k.name ORDER BY b.recency DESC LIMIT 1),
    1000 * CAST(strftime('%s') AS INTEGER)
FROM series s JOIN kernels k ON k.id = s.kernel
WHERE (SELECT winner FROM rounds WHERE series = s.id ORDER BY id DESC LIMIT 1) IS NOT NULL
ON CONFLICT (series) WHERE checked_ms IS NULL DO UPDATE
SET earlier = json_patch(earlier, excluded.earlier), later = json_patch(later, excluded.later),
    lease = NULL;

-- JSON: the parameters that nothing in the bundle uses; null until its files have been read.
ALTER TABLE bundles ADD COLUMN unused TEXT;

-- Of a tuning job that is done: the last measurement that its sweep's result goes by. The sweep's
-- own cross-application moves it on, until another sweep has tuned the series.
ALTER TABLE jobs ADD COLUMN last_measurement INTEGER;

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

-- Earlier jobs go by what was measured before the next sweep with a job for their series.
UPDATE jobs SET last_measurement = (
    SELECT coalesce(max(m.id), 0) FROM measurements m
    WHERE m.series = jobs.series AND m.measured_ms < coalesce((
        SELECT min(s.submitted_ms) FROM jobs later
        JOIN sweep_jobs sj ON sj.job = later.id JOIN sweeps s ON s.id = sj.sweep
        WHERE later.state = 'done' AND later.series = jobs.series AND later.id > jobs.id
        AND s.id > (SELECT max(sweep) FROM sweep_jobs WHERE job = jobs.id)), 1 << 62))
WHERE state = 'done' AND kind = 'tune' AND parent IS NULL;

-- Whose code and values a sweep's own agents run: the token's name, or 'admin' for whoever wrote to
-- the file. `brought_code` is 0 where the sweep only named a kernel that was stored.
ALTER TABLE sweeps ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE sweeps ADD COLUMN brought_code INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sweeps_by_bundle ON sweeps (bundle);
UPDATE sweeps SET owner = iif(holder <> 0, 'admin', submitted_by),
    brought_code = id = (SELECT min(id) FROM sweeps first WHERE first.bundle = sweeps.bundle);
