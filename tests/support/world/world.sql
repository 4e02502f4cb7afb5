-- A small database that uses every feature. The statements of operations.sql run against it, and
-- each row of `named` gives one of their $parameters.

CREATE VIRTUAL TABLE mesh USING pool(name TEXT, vertices BLOB, copy = share, lifetime = counted);
CREATE VIRTUAL TABLE node USING pool(
  name     TEXT NOT NULL UNIQUE ON COPY SUFFIX ' copy',
  weight   REAL DEFAULT 0.1 CHECK(weight >= 0) INDEXED,
  visits   INTEGER DEFAULT 0 ON COPY DEFAULT,
  mesh     REF mesh,
  children REF node[],
  parent   WEAK node,
  watchers WEAK node[],
  owner    REF npc ON COPY KEEP,
  extra    REF,
  lifetime = counted
);

-- No marker, key or hook: what a copy can write in bulk.
CREATE VIRTUAL TABLE cell USING pool(value, next REF cell, back WEAK cell, lifetime = traced);

CREATE TABLE log(event TEXT, ref INTEGER, name TEXT);
CREATE VIRTUAL TABLE item USING pool(name TEXT, lifetime = unique);
CREATE VIRTUAL TABLE npc USING pool(
  name TEXT COLLATE NOCASE, "santé" INTEGER, weapon REF item, bag REF item[], target WEAK npc,
  after_copy = log
);
CREATE VIRTUAL TABLE boss USING pool(phase INTEGER DEFAULT 1, minions REF npc[], extends = npc);

CREATE VIRTUAL TABLE file USING pool(
  name TEXT HANDLE, next REF file, twin WEAK file,
  on_copy = file_copier, on_remove = file_closer, lifetime = counted
);
CREATE VIEW file_copier AS SELECT * FROM file;
CREATE TRIGGER file_copy INSTEAD OF INSERT ON file_copier BEGIN
  SELECT register_copy(NEW.ref, pool_add('file', 'name', NEW.name || '~', 'twin', NEW.twin));
  SELECT pool_set(copy_of(NEW.ref), 'next', deep_copy(NEW.next));
END;
CREATE VIEW file_closer AS SELECT ref, name FROM file;
CREATE TRIGGER file_close INSTEAD OF INSERT ON file_closer BEGIN
  INSERT INTO log VALUES('closed', NEW.ref, NEW.name);
END;

CREATE VIRTUAL TABLE socket USING pool(name TEXT HANDLE, on_remove = log);

CREATE VIRTUAL TABLE var USING dynamic_pool;

CREATE TABLE named(name TEXT PRIMARY KEY, ref) WITHOUT ROWID;
CREATE VIEW naming AS SELECT name, NULL AS pool, NULL AS fields FROM named;
CREATE TRIGGER name_one INSTEAD OF INSERT ON naming BEGIN
  INSERT INTO named VALUES(NEW.name, pool_add(NEW.pool, NEW.fields));
END;

INSERT INTO naming VALUES
  ('cube', 'mesh', '{"name": "cube", "vertices": {"$blob": "00ff10"}}'),
  ('sword', 'item', '{"name": "sword"}'), ('ring', 'item', '{"name": "ring"}'),
  ('axe', 'item', '{"name": "axe"}'),
  ('elf', 'npc', '{"name": "elf", "santé": 7}'), ('gone', 'npc', '{}'),
  ('orc', 'npc', '{"name": "orc", "santé": 10}'), ('dragon', 'boss', '{"name": "dragon"}'),
  ('root', 'node', '{"name": "root"}'), ('spent', 'node', '{"name": "spent"}'),
  ('arm', 'node', '{"name": "arm"}'), ('leg', 'node', '{"name": "leg", "weight": 2.5}'),
  ('hand', 'node', '{"name": "händ"}'), ('loose', 'node', '{"name": "loose"}'),
  ('head', 'cell', '{"value": 1}'), ('tail', 'cell', '{"value": "two"}'),
  ('litter', 'cell', '{"value": 3.5}'),
  ('first', 'file', '{"name": "a.txt"}'), ('second', 'file', '{"name": "b.txt"}'),
  ('port', 'socket', '{"name": "port"}');
DROP VIEW naming;

CREATE TEMP TABLE links(holder, field, target);
INSERT INTO links VALUES
  ('root', 'children', 'arm'), ('root', 'children', 'leg'), ('arm', 'children', 'hand'),
  ('leg', 'children', 'hand'), ('arm', 'parent', 'root'), ('leg', 'parent', 'root'),
  ('root', 'watchers', 'hand'), ('root', 'watchers', 'loose'), ('root', 'watchers', 'spent'),
  ('arm', 'mesh', 'cube'), ('leg', 'mesh', 'cube'), ('root', 'owner', 'elf'),
  ('hand', 'extra', 'first'), ('loose', 'extra', 'port'),
  ('first', 'next', 'second'), ('first', 'twin', 'second'), ('second', 'twin', 'first'),
  ('elf', 'weapon', 'sword'), ('elf', 'bag', 'ring'), ('elf', 'target', 'gone'),
  ('dragon', 'minions', 'orc'), ('orc', 'target', 'dragon'),
  ('head', 'next', 'tail'), ('tail', 'next', 'head'), ('tail', 'back', 'head'),
  ('litter', 'next', 'litter');
SELECT count(iif(field IN ('children', 'watchers', 'bag', 'minions'),
                 pool_insert(h.ref, field, t.ref), pool_set(h.ref, field, t.ref)))
FROM links CROSS JOIN named AS h ON h.name = holder CROSS JOIN named AS t ON t.name = target;
DROP TABLE links;

SELECT count(pool_retain(ref)) FROM named WHERE name IN ('root', 'head');
SELECT count(pool_remove(ref)) FROM named WHERE name IN ('gone', 'spent');
UPDATE cell SET value = zeroblob(700) WHERE value = 'two';

INSERT INTO named VALUES
  ('config', pool_add('var', json('{"café": [1, 2.5, "three", null], "on": true, "deep": {"k": []}}'))),
  ('word', pool_add('var', 'word')), ('globals', pool_namespace('var', 'globals')),
  ('scope', pool_scope('var', pool_scope('var')));
SELECT count(assign_keyed_from(config.ref, 'hero', elf.ref))
FROM named AS config, named AS elf WHERE config.name = 'config' AND elf.name = 'elf';

-- Lists and trees that keep themselves. The INVERSE of `actor` comes before the pool that it names.
CREATE VIRTUAL TABLE actor USING pool(
  name TEXT, layer INTEGER, parts REF actor[] ON REMOVE DROP, whole WEAK actor INVERSE parts,
  aim WEAK actor ON REMOVE NULL, team WEAK team INVERSE leader, INDEX(layer, name)
);
CREATE VIRTUAL TABLE team USING pool(
  leader REF actor, seen WEAK actor[] INDEXED, home WEAK actor ON REMOVE NULL CHECK(home NOTNULL)
);
INSERT INTO named VALUES('stage', pool_add('actor', 'name', 'stage', 'layer', 0));
INSERT INTO named SELECT 'tank', pool_add('actor', 'name', 'tank', 'layer', 1, 'whole', ref)
  FROM named WHERE name = 'stage';
INSERT INTO named SELECT 'turret', pool_add('actor', 'name', 'turret', 'layer', 1, 'whole', ref, 'aim', ref)
  FROM named WHERE name = 'tank';
INSERT INTO named SELECT 'reds', pool_add('team', 'leader', max(ref), 'seen', json_group_array(ref), 'home', min(ref))
  FROM actor;

CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT UNIQUE, lead_card REFERENCES card);
CREATE TABLE board(id INTEGER PRIMARY KEY, project_id NOT NULL REFERENCES project ON DELETE CASCADE);
CREATE TABLE card(
  id INTEGER PRIMARY KEY, board_id REFERENCES board ON DELETE CASCADE, title TEXT, author_id
);
CREATE TABLE label(card_id REFERENCES card, word TEXT, PRIMARY KEY(card_id, word)) WITHOUT ROWID;
INSERT INTO project VALUES(1, 'Q2', 2);
INSERT INTO board VALUES(1, 1), (2, 1);
INSERT INTO card VALUES(1, 1, 'plan', 1), (2, 2, 'ship', NULL);
INSERT INTO label VALUES(1, 'red'), (2, 'blue');
