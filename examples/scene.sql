-- Spawns instances of a glTF scene, despawns one, and prints what the database then shows.
-- `make demo` runs this; `make demo SCENE=model.gltf` sets the parameter @scene.
.bail on
.load copyext

CREATE TEMP TABLE gltf AS SELECT readfile(coalesce(@scene, 'examples/scene.gltf')) AS document;
.read sql/gltf.sql

CREATE TEMP TABLE instance(name TEXT PRIMARY KEY, ref INTEGER);
INSERT INTO instance SELECT 'template', ref FROM gltf_root;

-- Read from the pools themselves, so that it shows what is there and not what a copy reported.
CREATE TEMP VIEW instance_node AS
WITH RECURSIVE reached(instance, ref) AS (
  SELECT name, item.value FROM instance, json_each(pool_get(instance.ref, 'nodes')) AS item
  UNION
  SELECT instance, item.value FROM reached, json_each(pool_get(reached.ref, 'children')) AS item)
SELECT instance, node.* FROM reached JOIN node USING (ref);

CREATE TEMP VIEW summary AS
WITH part AS MATERIALIZED (SELECT * FROM instance_node),
joint AS MATERIALIZED (
  SELECT instance, item.value AS ref
  FROM (SELECT DISTINCT instance, skin FROM part), json_each(pool_get(skin, 'joints')) AS item)
SELECT format('  %-9s %5s %11s %7s %12s  %s', 'instance', 'nodes', 'only its own', 'joints',
              'its own nodes', 'meshes') AS line, 0 AS position
UNION ALL
SELECT format('  %-9s %5d %12d %7d %13d  %s', name,
  (SELECT count(*) FROM part WHERE instance = i.name),
  (SELECT count(*) FROM part WHERE instance = i.name
   AND ref NOT IN (SELECT ref FROM part WHERE instance <> i.name)),
  (SELECT count(*) FROM joint WHERE instance = i.name),
  (SELECT count(*) FROM joint WHERE instance = i.name
   AND ref IN (SELECT ref FROM part WHERE instance = i.name)),
  (SELECT json_group_array(DISTINCT mesh) FROM part WHERE instance = i.name AND mesh NOTNULL)), rowid
FROM instance AS i WHERE pool_alive(ref)
ORDER BY position;

CREATE TEMP VIEW totals AS
SELECT format('  in the pools: nodes %d, skins %d, meshes %d', (SELECT count(*) FROM node),
              (SELECT count(*) FROM skin), (SELECT count(*) FROM mesh));

.print Loaded the scene:
SELECT * FROM totals;

.print
.print Spawned three instances with deep_copy:
INSERT INTO instance
SELECT value, deep_copy(ref, json_object('set', json_object('name', value)))
FROM gltf_root, json_each('["first", "second", "third"]');
SELECT line FROM summary;
SELECT * FROM totals;

.print
.print Despawned the second with deep_remove, and spawned a fourth:
CREATE TEMP TABLE stale AS SELECT ref FROM instance_node WHERE instance = 'second';
SELECT format('  objects removed: %d', deep_remove(ref)) FROM instance WHERE name = 'second';
INSERT INTO instance SELECT 'fourth', deep_copy(ref, '{"set": {"name": "fourth"}}') FROM gltf_root;
SELECT line FROM summary;
SELECT * FROM totals;

.print
.print The node refs of the second, now:
SELECT format('  refs %d, whose slot is in use again %d, that find anything %d', count(*),
              total(ref_slot(ref) IN (SELECT ref_slot(ref) FROM node)), total(pool_alive(ref)))
FROM stale;
