-- With a thousand agents, no poll or heartbeat may look through all the open jobs.
ALTER TABLE jobs ADD COLUMN platform INTEGER; -- that of its series
UPDATE jobs SET platform = (SELECT platform FROM series WHERE id = jobs.series);
CREATE TRIGGER job_added AFTER INSERT ON jobs
BEGIN
    UPDATE jobs SET platform = (SELECT platform FROM series WHERE id = new.series) WHERE id = new.id;
END;

-- In the order in which they are leased.
CREATE INDEX jobs_in_turn ON jobs (platform, kind = 'cross_apply', coalesce(parent, id), id)
WHERE state = 'queued';
CREATE INDEX jobs_by_expiry ON jobs (expires_ms) WHERE state = 'leased';
CREATE INDEX jobs_by_agent ON jobs (agent) WHERE state = 'leased';
