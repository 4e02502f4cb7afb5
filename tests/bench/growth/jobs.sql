-- The jobs of growth.c. ?1 is the size, and the table `numbers` has the rows 1 to ?1.
-- "fixture N" begins the database of the jobs that follow it, and gives their smaller size.
-- What a job has before "-- timed" is not timed. Its last statement counts the work that was done.

-- fixture 3000
CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE cover(id INTEGER PRIMARY KEY, colour TEXT);
CREATE TABLE card(id INTEGER PRIMARY KEY, project_id INTEGER REFERENCES project ON DELETE CASCADE,
                  cover_id INTEGER REFERENCES cover, code TEXT, trail TEXT, UNIQUE(project_id, code));
CREATE TABLE step(card_id INTEGER REFERENCES card ON DELETE CASCADE, done INTEGER);
CREATE TABLE remark(id INTEGER PRIMARY KEY, card_id INTEGER, token TEXT UNIQUE);
INSERT INTO project VALUES (1, 'one');
INSERT INTO cover SELECT i, 'red' FROM numbers;
INSERT INTO card SELECT i, 1, i, 'c' || i, (i + 1) / 2 || '/' || i FROM numbers;
INSERT INTO step SELECT i, i % 2 FROM numbers;
INSERT INTO remark SELECT i, i, hex(randomblob(16)) FROM numbers;
ATTACH ':memory:' AS other;

-- `deep_copy_rows`, N roots
SELECT deep_copy_rows(json_object('main.card', json_group_array(i)), '{"columns": {"card.code": {"suffix": "+"}}}')
FROM numbers;

-- `deep_copy_rows`, `parts` and `prune`
SELECT deep_copy_rows('{"project": 1}', '{"set": {"name": "two"}, "parts": "card.cover_id", "where": {"card": "id % 2"}}');

-- `deep_copy_rows`, keys between separators
SELECT deep_copy_rows('{"project": 1}',
  '{"set": {"name": "two"}, "references": {"from": "card.trail", "separator": "/", "to": "card.id"}}');

-- `deep_copy_rows`, `map` of N rows
SELECT deep_copy_rows('{"step": true}', json_object('map', json_object('card', json_group_array(json_array(i, 1)))))
FROM numbers;

-- `deep_copy_rows`, `seeded`, with no index
CREATE TRIGGER first_step AFTER INSERT ON card BEGIN INSERT INTO step VALUES (new.id, 0); END;
-- timed
SELECT deep_copy_rows('{"project": 1}', '{"set": {"name": "two"}, "seeded": "step"}');

-- `deep_copy_rows` into an empty database
SELECT deep_copy_rows('{"main.*": true}', '{"into": "other"}');

-- `deep_copy_rows`, a merge
SELECT deep_copy_rows('{"main.*": true}', '{"into": "other"}');
-- timed
SELECT deep_copy_rows('{"other.*": true}', '{"into": "main", "match": {"*": true}}');

-- `deep_remove_rows`, with parts
SELECT deep_remove_rows('{"project": 1}', '{"parts": "card.cover_id"}');

-- `row_walk`
SELECT count(via) FROM row_walk('{"project": 1}');

-- `row_dot`
SELECT ?1 WHERE row_dot('{"project": 1}') LIKE '%card%';

-- `row_advice`
SELECT max(count) FROM row_advice('{"project": 1}');

-- `row_suggest`
SELECT ?1 WHERE row_suggest('{"project": 1}') LIKE '%remark.card_id%';

-- fixture 1000
CREATE VIRTUAL TABLE node USING pool(
  number INTEGER INDEXED, x REAL, children REF node[] ON REMOVE DROP, parent WEAK node INVERSE children,
  aim WEAK node ON REMOVE NULL, mesh REF mesh
);
CREATE VIRTUAL TABLE mesh USING pool(file TEXT UNIQUE, copy = share);
CREATE TABLE top AS SELECT pool_add('node', 'number', 0) AS root, pool_add('node', 'number', -1) AS spare;
INSERT INTO node(number, x, parent, aim, mesh)
SELECT i, 0, root, spare, pool_add('mesh', 'file', i) FROM top, numbers;
CREATE TABLE child AS SELECT ref, number FROM node WHERE number > 0 ORDER BY number * 7919 % 10007;

-- `pool_transfer` of N items to the front of a list
SELECT count(pool_transfer(ref, root, 'children', spare, 'children', 0)) FROM top, child;

-- `pool_move` with `weak`
SELECT json_array_length(pool_move(root, 'children', '{"weak": "refuse"}')) FROM top;

-- N writes of an `INVERSE`
UPDATE node SET parent = (SELECT spare FROM top) WHERE number > 0;
SELECT changes();

-- N removals with `ON REMOVE DROP`
SELECT sum(pool_remove(ref)) FROM child;

-- one removal with N `ON REMOVE NULL`
SELECT pool_remove(spare) FROM top;
SELECT count(*) FROM node WHERE aim ISNULL;

-- N updates with `on_change`
CREATE TABLE log(ref, "$change", x, "$old_x");
SELECT pool_alter('node', 'SET on_change = log');
-- timed
UPDATE node SET x = 1;
SELECT count(*) FROM log;

-- `graph_export` with `outside`, and `graph_import` with `match`
SELECT graph_import(graph_export(root, '{"outside": ["mesh"]}'), '{"match": {"mesh": ["file"]}}') FROM top;
SELECT count(*) FROM copy_map;

-- `graph_diff` of a list that was shuffled
CREATE TABLE save AS SELECT graph_export(root) AS document FROM top;
SELECT pool_set(root, 'children', json_group_array(ref)) FROM top, child;
-- timed
SELECT count(*) FROM save, top, graph_diff(document, root, '{"same_database": true}');

-- `copyext_run`, N calls
INSERT INTO copyext_run SELECT pool_set(ref, 'x', 1) FROM child;
SELECT count(*) FROM node WHERE x = 1;

-- `pool_step`, N times
SELECT count(pool_step('edit') + pool_set(ref, 'x', 1)) FROM child;

-- `pool_undo` and `pool_redo` of N steps
SELECT count(pool_step('edit') + pool_set(ref, 'x', 1)) FROM child;
-- timed
SELECT count(pool_undo()) FROM numbers;
SELECT count(pool_redo()) FROM numbers;

-- `pool_undo` of one step of N removals
SELECT pool_step('clear');
SELECT sum(pool_remove(ref)) FROM child;
-- timed
SELECT pool_undo();
SELECT count(*) FROM node;

-- `pool_history` and `pool_forget`
SELECT count(pool_step('remove') + pool_remove(ref)) FROM child;
-- timed
SELECT steps FROM (SELECT count(*) AS steps FROM pool_history) WHERE pool_forget(steps * 0 + 1) IS NOT '';

-- `deep_copy` with `link`
SELECT deep_copy(root, '{"link": true}') FROM top;
SELECT count(*) FROM copy_map;

-- fixture 1000
CREATE VIRTUAL TABLE node USING pool(x REAL, y REAL, children REF node[] ON REMOVE DROP, parent WEAK node INVERSE children);
CREATE TABLE top AS SELECT pool_add('node') AS template;
INSERT INTO node(parent) SELECT template FROM top, numbers;
CREATE TABLE made AS SELECT deep_copy(template, '{"link": true}') AS instance FROM top;
UPDATE node SET x = 1 WHERE parent = (SELECT instance FROM made);
INSERT INTO node(parent) SELECT instance FROM made, numbers;
UPDATE node SET y = 2 WHERE parent = (SELECT template FROM top);

-- N additions to the list of an instance
INSERT INTO node(parent) SELECT instance FROM made, numbers;
SELECT changes();

-- `instance_refresh` of N members
SELECT instance_refresh(template) FROM top;

-- `instance_refresh` of N instances
CREATE TABLE small AS SELECT pool_add('node') AS template;
SELECT count(deep_copy(template, '{"link": true}')) FROM small, numbers;
SELECT pool_add('node', 'parent', template) FROM small;
-- timed
SELECT instance_refresh(template) FROM small;

-- `instance_revert`
SELECT instance_revert(instance) FROM made;

-- `instance_apply`
SELECT instance_apply(instance) FROM made;

-- `instance_links`
SELECT count(overrides) FROM made, instance_links(made.instance);

-- `instance_unlink`
SELECT instance_unlink(instance) FROM made;

-- fixture 1000
CREATE VIRTUAL TABLE job USING dynamic_pool(arrays = deque);
CREATE TABLE queue AS SELECT pool_add('job', json('[]')) AS ref;
SELECT count(assign_keyed(ref, i - 1, i)) FROM queue, numbers;

-- N deletions at the front of a deque
SELECT sum(delete_keyed(ref, 0)) FROM queue, numbers;

-- fixture 10
CREATE VIRTUAL TABLE node USING pool(f0 WEAK node);
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT ?1 - 1)
SELECT count(pool_alter('node', 'ADD f' || i || ' WEAK node')) FROM n;

-- `pool_fields` of N fields
SELECT count(*) FROM pool_fields;
