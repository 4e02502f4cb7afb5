-- What a database gets when its history is turned on. The build embeds this file, as it does
-- catalog.sql. docs/internals/storage.md explains the format.

-- A row for each step that has changed something. Its changes end where the next step's begin.
CREATE TABLE IF NOT EXISTS main.copyext_steps(
  step INTEGER PRIMARY KEY,
  label TEXT,
  first_change INTEGER,
  undone INTEGER
);
CREATE INDEX IF NOT EXISTS main.copyext_steps_by_undone ON copyext_steps(undone);

CREATE TABLE IF NOT EXISTS main.copyext_changes(
  id INTEGER PRIMARY KEY,
  ref INTEGER,
  kind INTEGER,
  data BLOB
);

-- History is on while this exists. Turning it off leaves the two tables, empty.
CREATE VIEW IF NOT EXISTS main.copyext_history AS SELECT step, label, undone FROM copyext_steps;
