-- Loads a glTF 2.0 scene graph into the pools scene, node, skin and mesh, which it creates if need
-- be. First put the file, a .gltf or a .glb, in a temporary table:
--
--   CREATE TEMP TABLE gltf AS SELECT readfile('model.gltf') AS document;
--   .read sql/gltf.sql
--
-- Afterwards temp.gltf_object has the ref of each thing in the file, by its kind and number, and
-- temp.gltf_root has the file's default scene. Geometry, materials and animations are not loaded.
-- Pools that exist already are used as they are.
-- Stop at the first error (.bail on) and roll back, and a bad file leaves nothing behind.

SAVEPOINT gltf;

CREATE VIRTUAL TABLE IF NOT EXISTS mesh USING pool(name TEXT, primitives TEXT, copy = share);
CREATE VIRTUAL TABLE IF NOT EXISTS skin USING pool(
  name     TEXT,
  -- A copy moves with the copied joints. If they were not copied, it moves with the original ones.
  -- A mesh's vertices name joints by their numbers, so a removed joint keeps its place in the list.
  joints   WEAK node[] ON COPY KEEP,
  skeleton WEAK node ON COPY KEEP ON REMOVE NULL
);
CREATE VIRTUAL TABLE IF NOT EXISTS node USING pool(
  name        TEXT INDEXED,
  translation TEXT,
  rotation    TEXT,
  scale       TEXT,
  matrix      TEXT,
  mesh        REF mesh ON REMOVE NULL,
  skin        REF skin ON REMOVE NULL,
  children    REF node[] ON REMOVE DROP,
  parent      WEAK node INVERSE children
);
CREATE VIRTUAL TABLE IF NOT EXISTS scene USING pool(name TEXT, nodes REF node[] ON REMOVE DROP);

DROP TABLE IF EXISTS temp.gltf_root;
DROP TABLE IF EXISTS temp.gltf_object;

-- A .glb starts with 'glTF', its version and its size. Then come the size of its first chunk, the
-- word 'JSON' and that chunk. Each number is four bytes, the lowest first.
CREATE TEMP TABLE gltf_binary(
  version BLOB CONSTRAINT "the .glb is of version 2" CHECK (version = x'02000000'),
  kind    BLOB CONSTRAINT "the .glb starts with its JSON" CHECK (kind = x'4a534f4e'),
  size    INTEGER,
  chunk   BLOB CONSTRAINT "the .glb is not cut short" CHECK (length(chunk) = size)
);
WITH file(bytes) AS (SELECT CAST(document AS BLOB) FROM temp.gltf),
     digit(position, shift) AS (VALUES (1, 4), (2, 0), (3, 12), (4, 8), (5, 20), (6, 16), (7, 28), (8, 24)),
     first_chunk(size) AS (
       SELECT sum((instr('0123456789ABCDEF', substr(hex(substr(bytes, 13, 4)), position, 1)) - 1) << shift)
       FROM file, digit)
INSERT INTO gltf_binary
SELECT substr(bytes, 5, 4), substr(bytes, 17, 4), size, substr(bytes, 21, size)
FROM file, first_chunk WHERE substr(bytes, 1, 4) = x'676c5446';

CREATE TEMP TABLE gltf_json(
  document TEXT
    CONSTRAINT "the glTF file can be read" CHECK (document NOTNULL)
    CONSTRAINT "the file is JSON, or a .glb" CHECK (json_valid(document))
    CONSTRAINT "the file is glTF 2.0" CHECK (coalesce(document ->> '$.asset.version', '') GLOB '2.*')
    CONSTRAINT "the file's minVersion is 2.0, the version that this script reads"
      CHECK (CAST(coalesce(document ->> '$.asset.minVersion', '2.0') AS TEXT) IN ('2.0', '2'))
    CONSTRAINT "the file has a scene" CHECK (document -> '$.scenes[0]' NOTNULL)
);
-- The specification lets a reader ignore a byte order mark. substr() drops any NULs that pad a chunk.
INSERT INTO gltf_json
SELECT ltrim(substr(CAST(coalesce((SELECT chunk FROM gltf_binary), document) AS TEXT), 1), char(0xfeff))
FROM temp.gltf;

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

-- An aggregate makes sure that a writing function runs for every row. `parent` is written only in a
-- pool that was declared without INVERSE.
CREATE TEMP TABLE gltf_written AS
SELECT count(iif(position ISNULL, pool_set(holder, field, target), pool_insert(holder, field, target))),
       count(iif(field = 'children' AND (SELECT inverse ISNULL FROM pool_fields('node') WHERE field = 'parent'),
                 pool_set(target, 'parent', holder), NULL))
FROM gltf_link;

CREATE TEMP TABLE gltf_root(ref INTEGER CONSTRAINT "the default scene exists" CHECK (ref NOTNULL));
INSERT INTO gltf_root
SELECT (SELECT ref FROM gltf_object
        WHERE kind = 'scene' AND number = coalesce(document ->> 'scene', 0))
FROM gltf_json;

DROP TABLE temp.gltf_written;
DROP TABLE temp.gltf_link;
DROP TABLE temp.gltf_json;
DROP TABLE temp.gltf_binary;

RELEASE gltf;
