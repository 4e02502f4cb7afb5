-- What the shapes with two strong refs and a weak one have in common.

-- [tables]
CREATE TABLE plain(
  id INTEGER PRIMARY KEY, name TEXT, value INTEGER, first INTEGER, second INTEGER, back INTEGER
);

-- [drop tables]
DROP TABLE plain;

-- [pools]
CREATE VIRTUAL TABLE node USING pool(
  name TEXT, value INTEGER, first REF node, second REF node, back WEAK node
);

-- [load]
INSERT INTO node_poolrows
SELECT to_ref(id, 1), 0, back NOTNULL, name, value,
       to_ref(first, 1), to_ref(second, 1), to_ref(back, 1)
FROM plain;

-- [plain root]
SELECT id FROM plain WHERE value = 1;

-- [pool root]
SELECT ref FROM node WHERE value = 1;

-- [plain outline]
SELECT name || ' ' || value, first, second, back FROM plain WHERE id = ?1;

-- [pool outline]
SELECT name || ' ' || value, first, second, back FROM node_poolrows WHERE ref = ?1;

-- [scratch]
CREATE TEMP TABLE found(n INTEGER PRIMARY KEY, old INTEGER);
CREATE TEMP TABLE map(old INTEGER PRIMARY KEY, new INTEGER);

-- [find]
-- The author knows that this is a tree, so there is no UNION to look for repeats, and each row is
-- read once. Numbering through `found` is faster than row_number() or a UNIQUE index.
WITH RECURSIVE walk(id, first, second) AS (
  SELECT id, first, second FROM plain WHERE id = ?1
  UNION ALL SELECT p.id, p.first, p.second FROM walk JOIN plain AS p ON p.id = walk.first
  UNION ALL SELECT p.id, p.first, p.second FROM walk JOIN plain AS p ON p.id = walk.second
)
INSERT INTO found(old) SELECT id FROM walk;
INSERT INTO map SELECT old, n + (SELECT max(id) FROM plain) FROM found;

-- [copy]
INSERT INTO plain
SELECT m.new, name, value, f.new, s.new, b.new
FROM map AS m CROSS JOIN plain ON id = m.old
LEFT JOIN map AS f ON f.old = first
LEFT JOIN map AS s ON s.old = second
LEFT JOIN map AS b ON b.old = back;
SELECT new FROM map WHERE old = ?1;

-- [floor]
INSERT INTO plain(name, value, first, second, back)
SELECT name, value, first, second, back FROM plain;
