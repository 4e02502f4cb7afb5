-- Loads a glTF 2.0 scene graph into the pools scene, node, skin and mesh, which it creates if need
-- be. First put the file's JSON in a temporary table:
--
--   CREATE TEMP TABLE gltf AS SELECT readfile('model.gltf') AS document;
--   .read sql/gltf.sql
--
-- Afterwards temp.gltf_object has the ref of each thing in the file, by its kind and number, and
-- temp.gltf_root has the file's default scene. Geometry, materials and animations are not loaded.
-- Stop at the first error (.bail on) and roll back, and a bad file leaves nothing behind.

SAVEPOINT gltf;

CREATE VIRTUAL TABLE IF NOT EXISTS mesh USING pool(name TEXT, primitives TEXT, copy = share);
CREATE VIRTUAL TABLE IF NOT EXISTS skin USING pool(
  name     TEXT,
  -- A copy moves with the copied joints. If they were not copied, it moves with the original ones.
  joints   WEAK node[] ON COPY KEEP,
  skeleton WEAK node ON COPY KEEP
);
CREATE VIRTUAL TABLE IF NOT EXISTS node USING pool(
  name        TEXT INDEXED,
  translation TEXT,
  rotation    TEXT,
  scale       TEXT,
  matrix      TEXT,
  mesh        REF mesh,
  skin        REF skin,
  children    REF node[],
  parent      WEAK node
);
CREATE VIRTUAL TABLE IF NOT EXISTS scene USING pool(name TEXT, nodes REF node[]);

DROP TABLE IF EXISTS temp.gltf_root;
DROP TABLE IF EXISTS temp.gltf_object;

CREATE TEMP TABLE gltf_json(
  document TEXT
    CONSTRAINT "the glTF file can be read" CHECK (document NOTNULL)
    CONSTRAINT "the file is JSON, a .gltf and not a .glb" CHECK (json_valid(document))
    CONSTRAINT "the file is glTF 2.0" CHECK (coalesce(document ->> '$.asset.version', '') GLOB '2.*')
    CONSTRAINT "the file has a scene" CHECK (document -> '$.scenes[0]' NOTNULL)
);
-- The specification lets a reader ignore a byte order mark.
INSERT INTO gltf_json SELECT ltrim(CAST(document AS TEXT), char(0xfeff)) FROM temp.gltf;

-- First every object, with its values.
CREATE TEMP TABLE gltf_object(kind TEXT, number INTEGER, json TEXT, ref INTEGER,
                              PRIMARY KEY (kind, number));
INSERT INTO gltf_object
SELECT 'mesh', key, value,
       pool_add('mesh', 'name', value ->> 'name', 'primitives', value -> 'primitives')
FROM gltf_json, json_each(document, '$.meshes');
INSERT INTO gltf_object
SELECT 'skin', key, value, pool_add('skin', 'name', value ->> 'name')
FROM gltf_json, json_each(document, '$.skins');
INSERT INTO gltf_object
SELECT 'node', key, value,
       pool_add('node', 'name', value ->> 'name', 'translation', value -> 'translation',
                'rotation', value -> 'rotation', 'scale', value -> 'scale',
                'matrix', value -> 'matrix')
FROM gltf_json, json_each(document, '$.nodes');
INSERT INTO gltf_object
SELECT 'scene', key, value, pool_add('scene', 'name', value ->> 'name')
FROM gltf_json, json_each(document, '$.scenes');

-- Then the numbers by which they point at each other, as refs.
CREATE TEMP TABLE gltf_link(
  holder INTEGER, field TEXT, position INTEGER,
  target INTEGER CONSTRAINT "each node, mesh and skin that the file names exists" CHECK (target NOTNULL)
);
WITH link(holder_kind, field, target_kind) AS (VALUES
  ('node', 'mesh', 'mesh'), ('node', 'skin', 'skin'), ('node', 'children', 'node'),
  ('skin', 'joints', 'node'), ('skin', 'skeleton', 'node'), ('scene', 'nodes', 'node'))
INSERT INTO gltf_link
SELECT holder.ref, link.field, item.key,
       (SELECT ref FROM gltf_object WHERE kind = link.target_kind AND number = item.value)
FROM link JOIN gltf_object AS holder ON holder.kind = link.holder_kind,
     json_each(holder.json, '$.' || link.field) AS item
WHERE item.type <> 'null'
ORDER BY holder.ref, link.field, item.key;

-- An aggregate makes sure that a writing function runs for every row.
CREATE TEMP TABLE gltf_written AS
SELECT count(iif(position ISNULL, pool_set(holder, field, target), pool_insert(holder, field, target))),
       count(iif(field = 'children', pool_set(target, 'parent', holder), NULL))
FROM gltf_link;

CREATE TEMP TABLE gltf_root(ref INTEGER CONSTRAINT "the default scene exists" CHECK (ref NOTNULL));
INSERT INTO gltf_root
SELECT (SELECT ref FROM gltf_object
        WHERE kind = 'scene' AND number = coalesce(document ->> 'scene', 0))
FROM gltf_json;

DROP TABLE temp.gltf_written;
DROP TABLE temp.gltf_link;
DROP TABLE temp.gltf_json;

RELEASE gltf;
