-- The tables that a database gets with its first pool. The build embeds this file, and runs each
-- statement in the pool's own schema. docs/internals/storage.md explains the whole format.

CREATE TABLE main.copyext_format(version INTEGER NOT NULL);

-- A row a pool. A parent's id is lower than its subtypes'.
CREATE TABLE main.copyext_pools(
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  module TEXT NOT NULL,
  family INTEGER NOT NULL,
  declaration TEXT NOT NULL
);

-- A row for each family number ever used, which outlives the pool. No slot up to the watermark is
-- ever issued as a new one; those below first_slot belonged to earlier pools.
CREATE TABLE main.copyext_families(
  id INTEGER PRIMARY KEY,
  first_slot INTEGER NOT NULL,
  watermark INTEGER NOT NULL
);

-- Open accesses and loans. Empty at every commit: they are rows so that savepoints cover them.
CREATE TABLE main.copyext_accesses(
  id INTEGER PRIMARY KEY,
  ref INTEGER NOT NULL,
  family INTEGER NOT NULL,
  field,
  kind INTEGER NOT NULL
);
CREATE INDEX main.copyext_accesses_by_ref ON copyext_accesses(ref, field);
CREATE INDEX main.copyext_accesses_by_field ON copyext_accesses(family, field, kind);
