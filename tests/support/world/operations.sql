-- What the fault sweeps, the fuzzers and the tests of unusual databases run against world.sql.
--
-- An operation is a line "-- NAME" and statements that each end a line. The last statement is the
-- one under test; those before it set the scene. A NAME that starts with "read-" changes nothing,
-- one with "refuse-" fails, and any other writes. Every SQL function must appear here.

-- add
SELECT pool_add('node', 'name', 'new', 'mesh', $cube, 'children', json_array($arm, $leg),
                'parent', $root, 'visits', 3);

-- add-json
SELECT pool_add('boss', json_object('name', 'lich', 'SANTé', 9, 'minions', json_array($elf)));

-- set
SELECT pool_set($root, 'name', printf('%.900c', 'x'), 'children', json_array($loose, $leg));

-- set-json
SELECT pool_set($root, json_object('weight', 2, 'children', json_array($loose)));

-- set-json-keys
SELECT pool_set($config, '{"on": false, "new": [1]}');

-- transfer-item
SELECT pool_transfer($arm, $root, 'children', $loose, 'children', 0);

-- transfer-from-a-field
SELECT pool_transfer($sword, $elf, 'weapon', $config, 'prize');

-- refuse-transfer
SELECT pool_transfer($ring, $elf, 'bag', $elf, 'weapon');

-- move-strictly
SELECT pool_move($elf, 'bag', '{"weak": "refuse"}');

-- refuse-strict-move
SELECT pool_set($elf, 'target', $orc);
SELECT pool_move($dragon, 'minions', '{"weak": "refuse"}');

-- shallow-copy-with-set
SELECT shallow_copy($arm, json_object('set', json_object('name', 'twin', 'children', json_array($leg))));

-- read-fields
SELECT * FROM pool_fields;

-- read-each-item
SELECT * FROM pool_each($root, 'watchers');

-- insert-item
SELECT pool_insert($root, 'children', $loose, 1);

-- append-item
SELECT pool_insert($elf, 'bag', $axe);

-- take
SELECT pool_take($root, 'children', $arm);

-- remove
SELECT pool_remove($root);

-- remove-subtype
SELECT pool_remove($dragon);

-- refuse-second-holder
SELECT pool_set($orc, 'name', 'thief', 'weapon', $sword);

-- refuse-check
SELECT pool_add('node', 'name', 'new', 'children', json_array($arm), 'weight', -1);

-- insert-item-among-crowded
SELECT pool_set($root, 'watchers', json_array($arm, $leg, $hand, $loose));
SELECT pool_insert($root, 'watchers', $root, 1);

-- shift-deque
SELECT pool_alter('var', 'SET arrays = deque');
SELECT delete_keyed($config, 'café', 1);

-- alter-deques-away
SELECT pool_alter('var', 'SET arrays = deque');
SELECT delete_keyed($config, 'café', 0);
SELECT pool_alter('var', 'SET arrays = vector');

-- simple-add
BEGIN;
INSERT INTO copyext_run SELECT pool_add('cell', 'value', name, 'next', $tail) FROM named LIMIT 4;

-- simple-add-into-free-slot
BEGIN;
SELECT pool_remove($litter);
SELECT pool_add('cell', 'next', $head, 'back', $tail);

-- simple-remove
BEGIN;
SELECT pool_remove($tail);

-- simple-remove-member
SELECT deep_copy($head, '{"link": true}'), pool_set(copy_of($tail), 'value', 0);
BEGIN;
SELECT pool_remove(copy_of($tail));

-- simple-insert-item
BEGIN;
SELECT pool_insert($root, 'children', $loose);

-- simple-insert-select
INSERT INTO cell(value) SELECT 0 FROM node, named LIMIT 40;
DELETE FROM cell WHERE value = 0;
INSERT INTO cell(value) SELECT named.name FROM named, node LIMIT 45;

-- simple-delete
INSERT INTO cell(value, next) SELECT 0, iif(named.name = 'arm', $tail, NULL) FROM named, node LIMIT 45;
DELETE FROM cell WHERE value = 0;

-- insert
INSERT INTO node(name, mesh, children) VALUES('new', $cube, json_array($hand));

-- insert-select
INSERT INTO boss(name, phase, target) SELECT name, 2, ref FROM npc;

-- insert-or-ignore
INSERT OR IGNORE INTO node(name, mesh) VALUES('arm', $cube), ('new', $cube);

-- insert-or-replace
INSERT OR REPLACE INTO node(name) VALUES('arm');

-- update
UPDATE node SET weight = weight + 1, mesh = NULL WHERE weight < 3;

-- update-or-replace
UPDATE OR REPLACE node SET name = 'leg' WHERE ref = $loose;

-- update-from
UPDATE npc SET name = item.name FROM item WHERE item.ref = npc.weapon;

-- delete
DELETE FROM node WHERE name <> 'loose';

-- refuse-duplicate
UPDATE node SET name = 'same', mesh = NULL;

-- function-in-insert
INSERT INTO log(ref) SELECT pool_add('item', 'name', name) FROM npc;

-- run
INSERT INTO copyext_run SELECT deep_copy(pool_set(ref, 'weight', 2)) FROM node WHERE name IN ('arm', 'leg');

-- refuse-run
INSERT INTO copyext_run SELECT pool_set(pool_add('node', 'name', 'new ' || name), 'name', 'same') FROM node;

-- create
CREATE VIRTUAL TABLE tag USING pool(
  word TEXT NOT NULL DEFAULT 'x' INDEXED, n CHECK(n > 0), places WEAK node[], UNIQUE(word, n)
);

-- create-subtype
CREATE VIRTUAL TABLE guard USING pool(post REF node, extends = npc, final = yes);

-- create-first
ATTACH ':memory:' AS other;
SELECT pool_use('other');
CREATE VIRTUAL TABLE other.tag USING pool(word TEXT);

-- add-attached
ATTACH ':memory:' AS other;
CREATE VIRTUAL TABLE other.tag USING pool(word TEXT UNIQUE, next REF tag[]);
SELECT pool_use('other');
INSERT INTO tag VALUES(NULL, 'a', json_array(pool_add('tag'))), (NULL, 'b', NULL);

-- refuse-declaration
CREATE VIRTUAL TABLE tag USING pool(word TEXT, n CHECK(missing > 0));

-- rename
ALTER TABLE socket RENAME TO channel;

-- drop
DROP TABLE cell;

-- drop-finalized
DROP TABLE socket;

-- drop-subtype
DROP TABLE boss;

-- alter-add
SELECT pool_alter('npc', 'ADD mana INTEGER NOT NULL DEFAULT 5');

-- alter-drop
SELECT pool_alter('node', 'DROP children');

-- alter-rename
SELECT pool_alter('cell', 'RENAME next TO onward');

-- alter-modify
SELECT pool_alter('node', 'MODIFY parent REF node INDEXED');

-- alter-set
SELECT pool_alter('cell', 'SET lifetime = counted');

-- refuse-alter
SELECT pool_alter('node', 'MODIFY weight REAL UNIQUE');

-- copy-in-bulk
SELECT deep_copy($head);

-- copy-with-hooks
SELECT deep_copy($root);

-- copy-roots
SELECT deep_copy(json_array($dragon, $elf));

-- copy-with-options
SELECT deep_copy($arm, json_object('set', json_object('name', 'wing'),
  'keep', json_array('node.parent'), 'null', json_array('node.mesh'),
  'map', json_object(CAST($hand AS TEXT), $loose)));

-- refuse-copy
SELECT deep_copy(json_array($head, $loose));

-- shallow-copy
SELECT shallow_copy($root);

-- copy-into
SELECT copy_into($loose, $arm);

-- morph-down
SELECT pool_morph($elf, 'boss');

-- morph-up
SELECT pool_morph($dragon, 'npc');

-- deep-remove
SELECT deep_remove($root);

-- retain
SELECT pool_retain($cube);

-- release
SELECT pool_release($root);

-- collect
SELECT pool_collect();

-- move
SELECT pool_move($elf, 'bag');

-- refuse-move
SELECT pool_move($arm, 'children');

-- consume
BEGIN;
SELECT pool_consume($elf, 'weapon');

-- reinitialize
BEGIN;
SELECT pool_consume($elf, 'weapon');
UPDATE npc SET weapon = $axe WHERE ref = $elf;

-- refuse-commit
BEGIN;
SELECT pool_consume($elf, 'weapon');
COMMIT;

-- borrow
BEGIN;
SELECT pool_borrow($elf) < 0;

-- borrow-field
BEGIN;
SELECT pool_borrow_mut($elf, 'name') < 0;

-- write-through-loan
BEGIN;
SELECT pool_borrow_mut($elf);
SELECT pool_set((SELECT loan FROM pool_accesses), 'name', 'ranger');

-- return
BEGIN;
SELECT pool_borrow($elf);
SELECT pool_return((SELECT loan FROM pool_accesses));

-- commit-with-loan
BEGIN;
SELECT pool_set($elf, 'name', 'ranger'), pool_borrow($elf);
COMMIT;

-- add-value
SELECT pool_add('var', json('{"a": [1, {"b": null}], "e\u0301": "text"}'));

-- insert-value
INSERT INTO var(type, value) VALUES('array', '[1, 2]'), ('blob', x'00');

-- update-value
UPDATE var SET type = 'integer', value = 5 WHERE ref = $config;

-- refuse-twin-keys
SELECT pool_add('var', json('{"\u00e9": 1, "e\u0301": 2}'));

-- assign
SELECT assign_keyed($config, 'new', 3, 'key', json('[true]'));

-- assign-over
SELECT assign_keyed($config, 'cafe' || char(769), 'plain');

-- assign-typed
SELECT assign_keyed($config, 'hero', 'name', 'ranger');

-- assign-in-scope
SELECT assign_keyed($scope, 'x', 1.5);

-- assign-from
SELECT assign_keyed_from($globals, 'config', $config);

-- bind
SELECT bind_keyed($config, 'café', -1, $word);

-- delete-element
SELECT delete_keyed($config, 'café', 0);

-- namespace
SELECT pool_namespace('var', 'other');

-- scope
SELECT pool_scope('var', $scope);

-- copy-value
SELECT deep_copy($config);

-- shallow-copy-value
SELECT shallow_copy($config);

-- drop-values
DROP TABLE var;

-- read-value
SELECT pool_get($config), lookup_keyed($config, 'deep', 'k'), lookup_keyed($scope, 'x'),
       deep_equal($config, $config);

-- read-elements
SELECT * FROM pool_each($config) UNION ALL SELECT NULL, * FROM var;

-- import
SELECT graph_import(graph_export($dragon));

-- import-values
SELECT graph_import(graph_export($config), json_object('map', json_object($sword || '', $axe)));

-- import-keeping
SELECT graph_import(graph_export($dragon), '{"keep": ["boss.minions"]}');

-- import-matching
SELECT graph_import(graph_export($root, '{"outside": ["node.children", "npc"], "null": ["node.extra"]}'),
                    '{"match": {"mesh": "name"}, "null": "node.children", "keep": "node.owner"}');

-- import-matching-outside
SELECT graph_import(json_set(graph_export($root, '{"outside": ["node"], "null": ["node.owner"]}'),
                             '$.pools[0].objects[0].name', 'other'), '{"match": {"node": true}}');

-- copy-with-counter-and-default
CREATE VIRTUAL TABLE draft USING pool(name ON COPY SUFFIX '+', state DEFAULT 'new' ON COPY DEFAULT, UNIQUE(name, state));
INSERT INTO draft(name) VALUES('a'), ('a+');
SELECT deep_copy((SELECT min(ref) FROM draft));

-- refuse-import
SELECT graph_import(replace(graph_export($head), '"back"', '"lost"'));

-- read-export
SELECT graph_export($head), graph_export($config);

-- read-diff
SELECT * FROM graph_diff(json_array($arm, $leg, $config), json_array($leg, $word, $arm));

-- read-diff-of-documents
SELECT * FROM graph_diff(graph_export($elf), replace(graph_export($dragon), 'orc', 'ogre'));

-- read-diff-since-a-save
SELECT * FROM graph_diff(replace(graph_export($config), 'deep', 'wide'), $config, '{"same_database": true}');

-- read-dot
SELECT graph_dot(json_array($root, $config));

-- read-walk
SELECT * FROM graph_walk($root) UNION ALL SELECT * FROM graph_walk($root, 'node.children');

-- read-with-or-and-limit
SELECT ref FROM graph_walk WHERE (root = $root AND depth = 1) OR (root = $head AND depth = 1)
UNION ALL SELECT * FROM (SELECT ref FROM pool_each($config) LIMIT 2);

-- read-referrers
SELECT * FROM graph_referrers($hand) UNION ALL SELECT * FROM graph_referrers($elf);

-- read-pools
SELECT * FROM pool_list;

-- copy-row
SELECT deep_copy_row('project', 1, '{"follow": ["label"], "set": {"name": "Q3"}}');

-- copy-row-with-foreign-keys
PRAGMA foreign_keys = ON;
SELECT deep_copy_row('project', 1, '{"follow": ["*"], "where": {"card": {"title": "ship"}},
  "columns": {"project.name": {"suffix": " copy"}, "label.word": {"prefix": "re"}},
  "references": [{"from": "card.author_id", "to": "project.id"}], "within": ["label"]}');

-- copy-row-with-parent
SELECT deep_copy_row('label', '[1, "red"]', '{"parents": ["label.card_id"]}');

-- copy-row-into-pool
CREATE TEMP TRIGGER noted AFTER INSERT ON card BEGIN SELECT pool_add('item'); END;
SELECT deep_copy_row('board', 1, '{"skip": ["*"], "follow": ["card"]}');

-- refuse-row-ambiguity
SELECT deep_copy_row('project', 1);

-- refuse-row-duplicate
SELECT deep_copy_row('board', 1, '{"skip": ["*"], "follow": ["card"],
  "columns": {"card.id": {"value": 2}}}');

-- read-row-plan
SELECT * FROM copy_row_plan('project', 1, '{"follow": ["label"]}');

-- read-row-map
SELECT deep_copy_row('card', 1, '{"follow": ["label"], "skip": ["project"]}');
SELECT *, copy_of('card', 1) FROM copy_map;
SELECT original, copy_of('main.board', 1) FROM card CROSS JOIN copy_map ON made = CAST(id AS TEXT);

-- copy-row-with-counter
WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT 18)
INSERT INTO project(name) SELECT 'Q2 copy' || iif(i > 1, ' ' || i, '') FROM n;
SELECT deep_copy_row('project', 1, '{"skip": "*", "columns": {"project.name": {"suffix": " copy"}}}');

-- copy-rows-with-rules
SELECT deep_copy_rows('{"project": {"where": "name LIKE ''Q%''"}}', '{"follow": ["*"],
  "where": {"card": "title <> ''ship''"},
  "columns": {"*.name": {"sql": "name || copy_of(''project'', id)"},
              "card.author_id": {"next": ["board_id"]}}}');

-- copy-rows-with-counterparts
CREATE TEMP TRIGGER seeds AFTER INSERT ON board BEGIN INSERT INTO card(board_id) VALUES(new.id); END;
SELECT deep_copy_rows('{"board": [1, 2], "label": true}', '{"map": {"project": [[1, 1]]},
  "skip": ["project.lead_card"], "seeded": ["card"], "match": {"label": true, "card": ["board_id", "title"]}}');

-- copy-rows-matching-parts
INSERT INTO label VALUES(2, 'teal');
SELECT deep_copy_rows('{"label": [[2, "teal"]], "board": 1}', '{"parts": ["label.card_id"],
  "skip": ["project.lead_card"], "match": {"label": ["word"]}}');

-- remove-rows
PRAGMA foreign_keys = ON;
SELECT deep_remove_rows('{"project": 1}', '{"follow": ["*"]}');

-- remove-rows-with-a-shared-part
INSERT INTO label VALUES(1, 'green');
SELECT deep_remove_rows('{"label": [[1, "red"]]}', '{"parts": ["label.card_id"], "skip": ["*"]}');

-- remove-rows-and-set-keys
CREATE TABLE pin(a REFERENCES card ON DELETE SET NULL, b DEFAULT 2 REFERENCES card ON DELETE SET DEFAULT);
INSERT INTO pin VALUES(1, 1);
SELECT deep_remove_rows('{"card": 1}', '{"follow": ["label"], "skip": ["project.lead_card"]}');

-- refuse-row-removal
SELECT deep_remove_rows('{"board": 2}', '{"skip": ["label", "project"]}');

-- read-row-walk
SELECT * FROM row_walk('{"label": [[1, "red"]]}', '{"parts": ["label.card_id"], "skip": ["*"]}');

-- read-row-suggest
SELECT row_suggest('{"project": 1}');

-- read-row-advice
SELECT * FROM row_advice('{"board": 1}', '{"parents": ["board.project_id"]}');

-- read-row-dot
SELECT row_dot('{"project": 1}');

-- on-change
CREATE TABLE audit("$change", ref, name, "$old_name", children, "$old_children", "$old_weight");
SELECT pool_alter('node', 'SET on_change = audit');
SELECT pool_set($root, 'name', 'trunk', 'children', json_array($loose));

-- on-change-in-rounds
CREATE VIEW heard(ref, "$change", phase) AS SELECT NULL, NULL, NULL;
CREATE TRIGGER hear INSTEAD OF INSERT ON heard WHEN NEW."$change" = 'add' BEGIN SELECT pool_set(NEW.ref, 'phase', 2); END;
SELECT pool_alter('boss', 'SET on_change = heard');
SELECT deep_copy($dragon);

-- on-remove
SELECT pool_remove($tank);

-- on-remove-beside-a-loan
BEGIN;
SELECT pool_borrow($stage, 'name');
DELETE FROM actor WHERE layer = 1;

-- refuse-on-remove
SELECT deep_remove($stage);

-- reparent
SELECT pool_set($turret, 'whole', $stage, 'team', NULL);

-- reparent-by-update-from
UPDATE actor SET whole = holder
FROM (SELECT $tank AS moved, NULL AS holder UNION ALL SELECT $turret, $stage) WHERE ref = moved;

-- reparent-into-a-single-ref
UPDATE team SET leader = NULL;
INSERT INTO actor(name, whole, team) VALUES('scout', $stage, $reds);

-- refuse-cycle
SELECT pool_insert($turret, 'parts', $stage);

-- copy-a-tree
SELECT deep_copy($tank, json_object('set', json_object('whole', $stage)));

-- import-a-tree
SELECT graph_import(graph_export($reds), json_object('map', json_object('' || $stage, $stage)));

-- create-with-an-inverse
CREATE VIRTUAL TABLE scout USING pool(extends = actor, seer WEAK team INVERSE seen, rank, INDEX(rank, seer));

-- drop-with-an-inverse
SELECT pool_alter('team', 'DROP home');
DROP TABLE actor;

-- drop-what-an-inverse-names
DROP TABLE team;

-- alter-add-on-remove
SELECT pool_alter('npc', 'MODIFY target WEAK npc ON REMOVE NULL');

-- alter-add-inverse
SELECT pool_alter('item', 'ADD owner WEAK npc INVERSE bag');

-- alter-drop-inverse
SELECT pool_alter('actor', 'DROP team');

-- alter-rename-what-an-inverse-names
SELECT pool_alter('team', 'RENAME leader TO chief');

-- read-by-index-of-two-fields
SELECT name, whole FROM actor WHERE layer = 1 ORDER BY name DESC;

-- instance-first
SELECT deep_copy($stage, '{"link": true}');

-- instance-with-options
SELECT deep_copy($stage, '{"link": true}');
SELECT deep_copy($root, json_object('link', json('true'), 'keep', json_array('node.parent'),
  'set', json_object('weight', 2, 'watchers', json_array($arm)), 'map', json_object(CAST($leg AS TEXT), $loose)));

-- instance-override
SELECT deep_copy($stage, '{"link": true}'), pool_set(copy_of($turret), 'whole', NULL);
SELECT pool_set(copy_of($stage), 'name', 'set', 'parts', json_array(copy_of($turret), NULL, copy_of($tank)));

-- instance-move
SELECT deep_copy($stage, '{"link": true}');
UPDATE actor SET whole = (SELECT max(ref) FROM actor WHERE name = 'stage') WHERE ref = copy_of($turret);

-- instance-plain-copy
SELECT deep_copy($stage, '{"link": true}'), pool_remove(copy_of($turret)), pool_set(copy_of($tank), 'layer', 5);
SELECT deep_copy(max(ref)) FROM actor WHERE name = 'stage';

-- instance-refresh
SELECT deep_copy($stage, '{"link": true}'), pool_set(copy_of($turret), 'layer', 5),
       pool_add('actor', 'name', 'flag', 'whole', copy_of($stage)), deep_copy(copy_of($stage), '{"link": true}');
SELECT pool_remove($turret), pool_set($tank, 'name', 'truck'), pool_add('actor', 'whole', $stage, 'aim', $tank);
SELECT instance_refresh($stage);

-- instance-refresh-with-hooks
SELECT pool_set($leg, 'extra', $dragon), deep_copy($root, '{"link": true}');
SELECT pool_set($root, 'children', json_array(pool_add('node', 'name', 'new', 'extra', pool_add('file', 'name', 'c')), $leg));
SELECT pool_set($hand, 'extra', NULL), pool_morph($orc, 'boss');
SELECT instance_refresh($root);

-- instance-refresh-value
SELECT deep_copy($config, '{"link": true}'), assign_keyed(copy_of($config), 'café', 4, 'own'), delete_keyed(copy_of($config), 'on');
SELECT assign_keyed($config, 'café', 0, json('{"a": 1}')), delete_keyed($config, 'deep');
SELECT instance_refresh($config);

-- instance-revert
SELECT deep_copy($stage, '{"link": true}'), pool_set(copy_of($turret), 'layer', 5, 'whole', pool_add('actor')), pool_remove(copy_of($tank));
SELECT instance_revert(max(ref)) FROM actor WHERE name = 'stage';

-- instance-apply
SELECT deep_copy($stage, '{"link": true}'), pool_remove(copy_of($turret)), pool_set(copy_of($tank), 'layer', 5,
  'whole', pool_add('actor', 'aim', $turret, 'whole', copy_of($stage)));
SELECT instance_apply(max(ref)) FROM actor WHERE name = 'stage';

-- instance-apply-local
SELECT pool_set(deep_copy($leg, '{"link": true, "null": "node.children"}'), 'children', json_array($hand, pool_add('node', 'name', 'toe')));
SELECT instance_apply(ref, 'children') FROM node WHERE name = 'leg copy';

-- read-instance-export
SELECT deep_copy($stage, '{"link": true, "null": "actor.aim"}'), pool_set(copy_of($turret), 'layer', 5, 'whole', copy_of($stage));
SELECT graph_export(copy_of($stage), '{"link": true}');

-- instance-import
SELECT deep_copy($stage, '{"link": true, "null": "actor.aim"}'), pool_set(copy_of($turret), 'layer', 5, 'whole', copy_of($stage));
SELECT graph_import(graph_export(max(ref), '{"link": true}'), json_object('map', json_object(CAST($stage AS TEXT), $stage)))
FROM actor WHERE name = 'stage';

-- instance-refresh-of-unique-siblings
SELECT pool_alter('actor', 'ADD UNIQUE(whole, name)'), pool_add('actor', 'name', 'turret', 'whole', $stage);
SELECT deep_copy($stage, '{"link": true}'), pool_set($turret, 'whole', NULL);
UPDATE actor SET whole = $tank WHERE whole = $stage AND name = 'turret';
SELECT pool_set($turret, 'whole', $stage);
SELECT instance_refresh($stage);

-- refuse-instance-import-in-another-order
SELECT pool_add('actor', 'name', 'flag', 'whole', $stage), deep_copy($stage, '{"link": true}');
CREATE TEMP TABLE clipboard AS SELECT graph_export(copy_of($stage), '{"link": true}') AS document;
SELECT pool_transfer($tank, $stage, 'parts', $stage, 'parts');
SELECT graph_import(document, json_object('map', json_object(CAST($stage AS TEXT), $stage))) FROM clipboard;

-- instance-import-value
SELECT deep_copy($config, '{"link": true}'), assign_keyed(copy_of($config), 'café', 4, 'own'), delete_keyed(copy_of($config), 'on');
CREATE TABLE clipboard AS SELECT graph_export(copy_of($config), '{"link": true}') AS document;
SELECT graph_import(document, '{"same_database": true}') FROM clipboard;

-- instance-undo
SELECT deep_copy($tank, '{"link": true}'), pool_set(copy_of($turret), 'layer', 5), pool_step('lose');
SELECT pool_remove($tank);
SELECT pool_undo();

-- instance-refresh-recorded
SELECT deep_copy($stage, '{"link": true}'), pool_step('refresh'), pool_remove($turret), pool_add('actor', 'whole', $stage);
SELECT instance_refresh($stage);

-- instance-unlink
SELECT pool_set(deep_copy($stage, '{"link": true}'), 'layer', 5);
SELECT instance_unlink(copy_of($stage));

-- instance-lose-template
SELECT pool_set(deep_copy($head, '{"link": true}'), 'value', 5);
SELECT pool_remove($head);

-- instance-rename-field
SELECT pool_set(deep_copy($head, '{"link": true}'), 'value', 5);
SELECT pool_alter('cell', 'RENAME value TO content');

-- refuse-instance-inside-template
SELECT deep_copy($stage, '{"link": true}');
UPDATE actor SET whole = $tank WHERE ref = (SELECT max(ref) FROM actor WHERE name = 'stage');

-- read-instance-links
SELECT deep_copy($stage, '{"link": true}'), pool_set(copy_of($turret), 'layer', 5, 'whole', copy_of($stage));
SELECT * FROM instance_links($stage);

-- read-check-instances
SELECT deep_copy($stage, '{"link": true}'), pool_set(copy_of($turret), 'layer', 5, 'whole', copy_of($stage));
SELECT copyext_check();

-- history-on
SELECT pool_step('first');

-- history-next-step
SELECT pool_step('first'), pool_set($elf, 'name', 'fay');
SELECT pool_step('second');

-- history-record-removal
SELECT pool_step('edit'), pool_remove($globals), pool_undo();
SELECT pool_remove($config);

-- history-record-update
SELECT pool_step('edit');
UPDATE node SET name = printf('%.300c', 'x'), children = json_array($loose, $leg, $arm) WHERE ref = $root;

-- history-record-copy
SELECT pool_step('edit');
SELECT deep_copy($dragon);

-- history-record-simple-add
SELECT pool_step('edit'), pool_add('cell'), pool_add('cell'), pool_undo();
BEGIN;
INSERT INTO cell(value, next) SELECT name, $tail FROM named LIMIT 4;

-- history-record-simple-removal
SELECT pool_step('edit'), pool_add('cell'), pool_undo();
BEGIN;
SELECT pool_remove($tail);

-- undo
SELECT pool_step('edit'), pool_remove($globals), pool_remove($cube), pool_remove($tail), pool_morph($orc, 'boss'),
       pool_set($elf, 'name', 'fay'), pool_take($root, 'children', $arm), delete_keyed($config, 'deep'),
       deep_copy($dragon);
SELECT pool_undo();

-- redo
SELECT pool_step('edit'), pool_remove($globals), pool_morph($dragon, 'npc'), pool_insert($elf, 'bag', $axe, 0),
       assign_keyed($config, 'new', json('[1, 2]')), pool_undo();
SELECT pool_redo();

-- refuse-undo-of-a-finalizer
SELECT pool_step('edit'), pool_remove($port), pool_remove($orc);
SELECT pool_undo();

-- forget
SELECT pool_step('one'), pool_remove($orc), pool_step('two'), pool_add('item'), pool_undo();
SELECT pool_forget(1);

-- history-off
SELECT pool_step('one'), pool_remove($orc), pool_step('two'), pool_add('item'), pool_undo();
SELECT pool_forget(0);

-- history-forgotten-by-alter
SELECT pool_step('one'), pool_remove($orc);
SELECT pool_alter('socket', 'SET history = yes');

-- read-check-history
SELECT pool_step('one'), pool_remove($orc), pool_step('two'), pool_add('item'), pool_undo();
SELECT *, copyext_check() FROM pool_history;

-- read-object
SELECT pool_get($dragon), pool_get($cube), pool_at($root, 'watchers'), pool_get($elf, 'santé');

-- read-about
SELECT pool_alive($gone), pool_type($dragon), pool_holders($hand), ref_pool($gone), ref_slot($elf),
       ref_generation($elf), pool_use('main'), copy_accepts($elf, $orc), copyext_version();

-- refuse-removed
SELECT pool_at($gone, 'name');

-- read-scan
SELECT * FROM boss UNION ALL SELECT *, 0, 0 FROM npc;

-- read-by-index
SELECT name, children FROM node WHERE name IN ('arm', 'leg') OR weight > 2 ORDER BY name;

-- read-join
SELECT a.name, b.name FROM node AS a JOIN node AS b ON b.ref = a.parent ORDER BY 1;

-- read-check
SELECT copyext_check();

-- read-equal
SELECT deep_equal($arm, $leg), deep_equal($root, $root), deep_equal($head, $head);

-- read-plan
SELECT * FROM copy_plan(json_array($root, $loose), '{"keep": ["node.mesh"]}');

-- read-copy-map
SELECT deep_copy($head);
SELECT *, copy_of(original), register_copy(original, made) FROM copy_map;

-- read-accesses
BEGIN;
SELECT pool_consume($elf, 'name'), pool_borrow($root, 'name');
SELECT ref, pool, field, kind FROM pool_accesses;
