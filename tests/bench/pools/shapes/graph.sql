-- A random graph with sharing and cycles. `first` makes one ring through all the nodes in a random
-- order; `second` and `back` point anywhere.

-- [fill]
CREATE TEMP TABLE ring(place INTEGER PRIMARY KEY, id INTEGER);
INSERT INTO ring(id) SELECT n FROM numbers ORDER BY noise(n);
INSERT INTO plain
SELECT a.id, 'node ' || a.id, a.place, b.id, 1 + noise(?1 + a.id) % ?1, 1 + noise(-a.id) % ?1
FROM ring AS a JOIN ring AS b ON b.place = a.place % ?1 + 1 ORDER BY a.id;
DROP TABLE ring;

-- [load]
INSERT INTO node_poolrows
SELECT to_ref(id, 1), 0, 1, name, value, to_ref(first, 1), to_ref(second, 1), to_ref(back, 1)
FROM plain;
INSERT INTO node_poolholders SELECT to_ref(second, 1), 1 + count(*), 0 FROM plain GROUP BY second;

-- [find]
-- New ids go in the order of the old, so that the copy reads and writes its rows in order.
WITH RECURSIVE walk(id) AS (
  VALUES(?1)
  UNION SELECT first FROM walk JOIN plain USING (id)
  UNION SELECT second FROM walk JOIN plain USING (id)
)
INSERT INTO found(old) SELECT id FROM walk WHERE id NOTNULL ORDER BY id;
INSERT INTO map SELECT old, n + (SELECT max(id) FROM plain) FROM found;
