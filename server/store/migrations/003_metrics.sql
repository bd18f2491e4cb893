-- JSON: numbers by name.
ALTER TABLE measurements ADD COLUMN metrics TEXT NOT NULL DEFAULT '{}';
