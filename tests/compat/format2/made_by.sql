-- The statements that made pools.db, and export.json last. They are here to be read: the files are
-- never made anew.

PRAGMA page_size = 512;
CREATE TABLE named(name TEXT PRIMARY KEY, ref) WITHOUT ROWID;
CREATE TABLE log(ref, "$change", speed, "$old_speed", "$replay");

CREATE VIRTUAL TABLE mesh USING pool(file TEXT UNIQUE, vertices BLOB, copy = share);
CREATE VIRTUAL TABLE paint USING pool(colour TEXT UNIQUE);
CREATE VIRTUAL TABLE node USING pool(
  name TEXT, speed INTEGER, note TEXT, mesh REF mesh, paint REF paint, spare REF paint, extra REF,
  children REF node[] ON REMOVE DROP, parent WEAK node INVERSE children, aim WEAK node ON REMOVE NULL,
  INDEX(speed, name), on_change = log
);
CREATE VIRTUAL TABLE lamp USING pool(watts REAL DEFAULT 0.1, extends = node);
CREATE VIRTUAL TABLE bead USING pool(n INTEGER, string WEAK string INVERSE clasp);
CREATE VIRTUAL TABLE string USING pool(beads REF bead[] INDEXED, clasp REF bead);
CREATE VIRTUAL TABLE selection USING pool(nodes WEAK node[] ON REMOVE DROP, history = no);
CREATE VIRTUAL TABLE var USING dynamic_pool(arrays = deque);

CREATE TEMP VIEW refs AS SELECT
  (SELECT ref FROM named WHERE name = 'car') AS car, (SELECT ref FROM named WHERE name = 'taxi') AS taxi,
  (SELECT ref FROM named WHERE name = 'string') AS string, (SELECT ref FROM named WHERE name = 'queue') AS queue;
CREATE TEMP VIEW parts AS SELECT whole.name AS whole, part.name, part.ref, part.extra
  FROM named AS whole JOIN node AS part ON part.parent = whole.ref;

-- A list with gaps and negative positions, and a deque with an offset.
INSERT INTO named VALUES('string', pool_add('string', 'clasp', pool_add('bead', 'n', 0))),
                        ('queue', pool_add('var', json('["a", "b", "c", "d"]')));
SELECT count(pool_insert(string, 'beads', pool_add('bead', 'n', value))) FROM refs, generate_series(1, 20);
SELECT pool_insert(string, 'beads', pool_add('bead', 'n', 21), 10),
       pool_insert(string, 'beads', pool_add('bead', 'n', 22), 0), delete_keyed(queue, 0) FROM refs;

-- A template, an instance with each kind of override, and an instance of that.
INSERT INTO paint(colour) VALUES('grey'), ('yellow'), ('rust');
INSERT INTO named VALUES('car', pool_add('node', 'name', 'car', 'speed', 100, 'note', 'draft',
  'mesh', pool_add('mesh', 'file', 'car.glb', 'vertices', x'00ff'),
  'paint', (SELECT ref FROM paint WHERE colour = 'grey'), 'spare', (SELECT ref FROM paint WHERE colour = 'rust'),
  'extra', pool_add('var', json('{"fare": 1, "seats": 4}'))));
INSERT INTO node(name, parent) SELECT value, car FROM refs, json_each('["seat", "radio", "light", "horn"]');
UPDATE node SET aim = (SELECT ref FROM node WHERE name = 'light') WHERE name = 'seat';
INSERT INTO named SELECT 'taxi', deep_copy(car, json_object('link', json('true'), 'set', json_object('name', 'taxi'),
  'null', 'node.note', 'keep', 'node.spare',
  'map', json_object(pool_get(car, 'paint') || '', (SELECT ref FROM paint WHERE colour = 'yellow')))) FROM refs;
INSERT INTO node(name, parent) SELECT 'meter', taxi FROM refs;
SELECT pool_remove((SELECT ref FROM parts WHERE whole = 'taxi' AND name = 'radio')),
       pool_morph((SELECT ref FROM parts WHERE whole = 'taxi' AND name = 'light'), 'lamp'),
       pool_transfer((SELECT ref FROM parts WHERE whole = 'taxi' AND name = 'horn'), taxi, 'children',
                     (SELECT ref FROM parts WHERE whole = 'taxi' AND name = 'seat'), 'children'),
       assign_keyed(pool_get(taxi, 'extra'), 'fare', 3), assign_keyed(pool_get(taxi, 'extra'), 'badge', 9)
FROM refs;
INSERT INTO named SELECT 'cab', deep_copy(taxi, '{"link": true, "set": {"name": "cab"}, "keep": ["node.paint", "node.spare"]}') FROM refs;
INSERT INTO selection(nodes) SELECT json_array(car, taxi) FROM refs;

-- A history with each kind of entry, whose last step is undone.
INSERT INTO named VALUES('goblin', pool_add('lamp', 'name', 'gob' || char(108, 239, 110), 'speed', -7));
SELECT pool_step('remove'), pool_remove((SELECT ref FROM named WHERE name = 'goblin'));
SELECT pool_step('edit'), pool_set(taxi, 'speed', 80), pool_morph((SELECT ref FROM parts WHERE whole = 'car' AND name = 'horn'), 'lamp'),
       pool_insert(string, 'beads', pool_add('bead', 'n', 23), 5), delete_keyed(queue, 0) FROM refs;
SELECT pool_step('add'), pool_add('node', 'name', 'sign', 'parent', taxi), pool_undo() FROM refs;
DELETE FROM log;
VACUUM;

SELECT writefile('export.json', graph_export(taxi, '{"link": true, "outside": ["mesh", "paint"]}')) FROM refs;
