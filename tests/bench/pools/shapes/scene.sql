-- A scene like a skinned glTF model, to be copied many times: 26 nodes held in lists, one of which
-- has a shared mesh and a skin whose 24 joints are weak links to the others. The rest of the
-- database is other nodes. In the outline of the plain tables, the skin and the mesh have keys
-- below zero.

-- [tables]
CREATE TABLE plain(
  id INTEGER PRIMARY KEY, name TEXT, x REAL, y REAL, z REAL,
  mesh INTEGER, skin INTEGER, parent INTEGER
);
CREATE TABLE children(
  holder INTEGER, position INTEGER, child INTEGER, PRIMARY KEY(holder, position)
) WITHOUT ROWID;
CREATE TABLE meshes(id INTEGER PRIMARY KEY, name TEXT, vertices BLOB);
CREATE TABLE skins(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE joints(
  holder INTEGER, position INTEGER, joint INTEGER, PRIMARY KEY(holder, position)
) WITHOUT ROWID;

-- [drop tables]
DROP TABLE plain;
DROP TABLE children;
DROP TABLE meshes;
DROP TABLE skins;
DROP TABLE joints;

-- [fill]
INSERT INTO plain
SELECT n, 'bone ' || n, n * 0.37, n * 1.13, n * -0.71, iif(n = 26, 1, NULL), iif(n = 26, 1, NULL),
       iif(n BETWEEN 2 AND 26, n / 2, NULL)
FROM numbers;
INSERT INTO children SELECT parent, id % 2, id FROM plain WHERE parent NOTNULL;
INSERT INTO meshes VALUES(1, 'body', zeroblob(100000));
INSERT INTO skins VALUES(1, 'skin');
INSERT INTO joints SELECT 1, n - 2, n FROM numbers WHERE n BETWEEN 2 AND 25;

-- [pools]
CREATE VIRTUAL TABLE node USING pool(
  name TEXT, x REAL, y REAL, z REAL,
  mesh REF mesh, skin REF skin, children REF node[], parent WEAK node
);
CREATE VIRTUAL TABLE mesh USING pool(name TEXT, vertices BLOB, copy = share);
CREATE VIRTUAL TABLE skin USING pool(name TEXT, joints WEAK node[]);

-- [load]
INSERT INTO node_poolrows
SELECT to_ref(id, 1), 0, parent NOTNULL, name, x, y, z,
       to_ref(mesh, 2), to_ref(skin, 3), to_ref(parent, 1)
FROM plain;
INSERT INTO node_poolitems SELECT to_ref(holder, 1), 0, position, to_ref(child, 1) FROM children;
INSERT INTO mesh_poolrows SELECT to_ref(id, 2), 0, 1, name, vertices FROM meshes;
INSERT INTO skin_poolrows SELECT to_ref(id, 3), 0, 1, name FROM skins;
INSERT INTO skin_poolitems SELECT to_ref(holder, 3), 0, position, to_ref(joint, 1) FROM joints;

-- [plain root]
SELECT 1;

-- [pool root]
SELECT min(ref) FROM node;

-- [plain outline]
SELECT printf('%s %g %g %g', name, x, y, z), -2 * mesh, -2 * skin - 1, parent
FROM plain WHERE id = ?1
UNION ALL SELECT '', child, NULL, NULL FROM children WHERE holder = ?1
UNION ALL SELECT name, NULL, NULL, NULL FROM meshes WHERE -2 * id = ?1
UNION ALL SELECT name, NULL, NULL, NULL FROM skins WHERE -2 * id - 1 = ?1
UNION ALL SELECT '', joint, NULL, NULL FROM joints WHERE -2 * holder - 1 = ?1;

-- [pool outline]
SELECT printf('%s %g %g %g', name, x, y, z), mesh, skin, parent FROM node_poolrows WHERE ref = ?1
UNION ALL SELECT '', item, NULL, NULL FROM node_poolitems WHERE holder = ?1
UNION ALL SELECT name, NULL, NULL, NULL FROM mesh_poolrows WHERE ref = ?1
UNION ALL SELECT name, NULL, NULL, NULL FROM skin_poolrows WHERE ref = ?1
UNION ALL SELECT '', item, NULL, NULL FROM skin_poolitems WHERE holder = ?1;

-- [scratch]
CREATE TEMP TABLE found(n INTEGER PRIMARY KEY, old INTEGER);
CREATE TEMP TABLE map(old INTEGER PRIMARY KEY, new INTEGER);
CREATE TEMP TABLE skin_map(new INTEGER PRIMARY KEY, old INTEGER UNIQUE);

-- [find]
DELETE FROM found;
DELETE FROM map;
DELETE FROM skin_map;
WITH RECURSIVE walk(id) AS (
  VALUES(?1) UNION ALL SELECT child FROM walk JOIN children ON holder = id
)
INSERT INTO found(old) SELECT id FROM walk;
INSERT INTO map SELECT old, n + (SELECT max(id) FROM plain) FROM found;
INSERT INTO skin_map SELECT max(id), 0 FROM skins;
INSERT OR IGNORE INTO skin_map(old)
SELECT skin FROM map CROSS JOIN plain ON id = old WHERE skin NOTNULL;

-- [copy]
INSERT INTO plain
SELECT m.new, name, x, y, z, mesh, s.new, p.new
FROM map AS m CROSS JOIN plain ON id = m.old
LEFT JOIN skin_map AS s ON s.old = skin LEFT JOIN map AS p ON p.old = parent;
INSERT INTO children
SELECT h.new, position, c.new
FROM map AS h CROSS JOIN children ON holder = h.old CROSS JOIN map AS c ON c.old = child;
INSERT INTO skins SELECT new, name FROM skin_map CROSS JOIN skins ON id = old;
INSERT INTO joints
SELECT h.new, position, j.new
FROM skin_map AS h CROSS JOIN joints ON holder = h.old LEFT JOIN map AS j ON j.old = joint;
SELECT new FROM map WHERE old = ?1;

-- [floor]
INSERT INTO children
SELECT holder + (SELECT max(id) FROM plain), position, child FROM children WHERE holder <= 26;
INSERT INTO plain(name, x, y, z, mesh, skin, parent)
SELECT name, x, y, z, mesh, skin, parent FROM plain WHERE id <= 26;
INSERT INTO skins(name) SELECT name FROM skins WHERE id = 1;
INSERT INTO joints SELECT (SELECT max(id) FROM skins), position, joint FROM joints WHERE holder = 1;
