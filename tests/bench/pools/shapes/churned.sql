-- The binary tree in a pool that churn has fragmented: its nodes lie in random slots of random
-- generations, among half as many other objects and half as many free slots.

-- [fill]
CREATE TEMP TABLE shuffled(n INTEGER PRIMARY KEY, id INTEGER);
INSERT INTO shuffled(id)
SELECT n FROM (SELECT n FROM numbers UNION ALL SELECT ?1 + n FROM numbers) ORDER BY noise(n);
INSERT INTO plain
SELECT s.id, 'node ' || s.n, s.n, f.id, g.id, b.id
FROM shuffled AS s
LEFT JOIN shuffled AS f ON f.n = iif(2 * s.n <= ?1, 2 * s.n, NULL)
LEFT JOIN shuffled AS g ON g.n = iif(2 * s.n < ?1, 2 * s.n + 1, NULL)
LEFT JOIN shuffled AS b ON b.n = iif(s.n <= ?1, s.n / 2, NULL)
ORDER BY s.id;

-- [load]
INSERT INTO node_poolrows
SELECT to_ref(id, 1, noise(id) % 8), 0, back NOTNULL, name, value,
       to_ref(first, 1, noise(first) % 8), to_ref(second, 1, noise(second) % 8),
       to_ref(back, 1, noise(back) % 8)
FROM plain;
INSERT INTO node_poolfree
SELECT to_ref(id, 1, 1 + noise(id) % 8) FROM shuffled WHERE n > ?1 * 3 / 2 ORDER BY id;
DELETE FROM node_poolrows WHERE value > ?1 * 3 / 2;
DELETE FROM plain WHERE value > ?1 * 3 / 2;
DROP TABLE shuffled;

-- [find]
-- New ids go in the order of the old, so that the copy reads and writes its rows in order.
WITH RECURSIVE walk(id, first, second) AS (
  SELECT id, first, second FROM plain WHERE id = ?1
  UNION ALL SELECT p.id, p.first, p.second FROM walk JOIN plain AS p ON p.id = walk.first
  UNION ALL SELECT p.id, p.first, p.second FROM walk JOIN plain AS p ON p.id = walk.second
)
INSERT INTO found(old) SELECT id FROM walk ORDER BY id;
INSERT INTO map SELECT old, n + (SELECT max(id) FROM plain) FROM found;

-- [floor]
INSERT INTO plain(name, value, first, second, back)
SELECT name, value, first, second, back FROM plain WHERE back NOTNULL OR id = ?1;
