-- A tree whose nodes hold up to eight children in a list, and have a weak link to their parent.

-- [tables]
CREATE TABLE plain(id INTEGER PRIMARY KEY, name TEXT, value INTEGER, parent INTEGER);
CREATE TABLE children(
  holder INTEGER, position INTEGER, child INTEGER, PRIMARY KEY(holder, position)
) WITHOUT ROWID;

-- [drop tables]
DROP TABLE plain;
DROP TABLE children;

-- [fill]
INSERT INTO plain SELECT n, 'node ' || n, n, nullif((n + 6) / 8, 0) FROM numbers;
INSERT INTO children SELECT parent, (id + 6) % 8, id FROM plain WHERE parent NOTNULL;

-- [pools]
CREATE VIRTUAL TABLE node USING pool(
  name TEXT, value INTEGER, children REF node[], parent WEAK node
);

-- [load]
INSERT INTO node_poolrows
SELECT to_ref(id, 1), 0, parent NOTNULL, name, value, to_ref(parent, 1) FROM plain;
INSERT INTO node_poolitems SELECT to_ref(holder, 1), 0, position, to_ref(child, 1) FROM children;

-- [plain root]
SELECT 1;

-- [pool root]
SELECT min(ref) FROM node;

-- [plain outline]
SELECT name || ' ' || value, parent FROM plain WHERE id = ?1
UNION ALL SELECT '', child FROM children WHERE holder = ?1;

-- [pool outline]
SELECT name || ' ' || value, parent FROM node_poolrows WHERE ref = ?1
UNION ALL SELECT '', item FROM node_poolitems WHERE holder = ?1;

-- [scratch]
CREATE TEMP TABLE found(n INTEGER PRIMARY KEY, old INTEGER);
CREATE TEMP TABLE map(old INTEGER PRIMARY KEY, new INTEGER);

-- [find]
WITH RECURSIVE walk(id) AS (
  VALUES(?1) UNION ALL SELECT child FROM walk JOIN children ON holder = id
)
INSERT INTO found(old) SELECT id FROM walk;
INSERT INTO map SELECT old, n + (SELECT max(id) FROM plain) FROM found;

-- [copy]
INSERT INTO plain
SELECT m.new, name, value, p.new
FROM map AS m CROSS JOIN plain ON id = m.old LEFT JOIN map AS p ON p.old = parent;
INSERT INTO children
SELECT h.new, position, c.new
FROM map AS h CROSS JOIN children ON holder = h.old CROSS JOIN map AS c ON c.old = child;
SELECT new FROM map WHERE old = ?1;

-- [floor]
INSERT INTO children SELECT holder + (SELECT max(id) FROM plain), position, child FROM children;
INSERT INTO plain(name, value, parent) SELECT name, value, parent FROM plain;
