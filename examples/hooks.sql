-- Buffers that each own a block of memory. A copy gets a block of its own, and every block is
-- freed exactly once. The table `memory` stands in for an allocator.
.load copyext
PRAGMA trusted_schema = ON; -- the stored trigger below calls pool_add

CREATE TABLE memory(id INTEGER PRIMARY KEY AUTOINCREMENT, bytes BLOB);
CREATE TABLE history(ref, original, name);

CREATE VIRTUAL TABLE buffer USING pool(
  block INTEGER HANDLE,
  lifetime = counted, on_copy = buffer_copier, on_remove = buffer_finalizer
);
CREATE VIRTUAL TABLE sprite USING pool(
  name  TEXT ON COPY SUFFIX ' copy',
  front REF buffer,
  back  REF buffer,
  after_copy = history
);

CREATE VIEW buffer_copier AS SELECT * FROM buffer;
CREATE TRIGGER buffer_copy INSTEAD OF INSERT ON buffer_copier BEGIN
  INSERT INTO memory(bytes) SELECT bytes FROM memory WHERE id = NEW.block;
  SELECT register_copy(NEW.ref, pool_add('buffer', 'block', last_insert_rowid()));
END;

CREATE VIEW buffer_finalizer AS SELECT * FROM buffer;
CREATE TRIGGER buffer_free INSTEAD OF INSERT ON buffer_finalizer BEGIN
  DELETE FROM memory WHERE id = NEW.block;
  SELECT RAISE(ABORT, 'freed twice') WHERE changes() = 0;
END;

INSERT INTO memory(bytes) VALUES(x'c0ffee');
INSERT INTO buffer(block) VALUES(1);
INSERT INTO sprite(name, front, back) SELECT 'coin', ref, ref FROM buffer;

.print Both sides of the copy share one new block:
SELECT pool_get(deep_copy(ref), 'name') FROM sprite;
SELECT name, pool_get(front, 'block'), pool_get(back, 'block') FROM sprite;

.print after_copy has logged it:
SELECT name, 'from', pool_get(original, 'name') FROM history;

.print Removing the original frees its block alone:
DELETE FROM sprite WHERE name = 'coin';
SELECT id, hex(bytes) FROM memory;

.print Dropping the sprites frees the rest:
DROP TABLE sprite;
SELECT count(*) FROM memory;
