-- A doubly linked chain, stored tail first, as adding each link at the head leaves it.

-- [fill]
INSERT INTO plain
SELECT n, 'link ' || n, ?1 + 1 - n, nullif(n - 1, 0), NULL, nullif(n + 1, ?1 + 1) FROM numbers;

-- [find]
WITH RECURSIVE walk(id, new) AS (
  SELECT ?1, (SELECT max(id) FROM plain) + 1
  UNION ALL SELECT first, new + 1 FROM walk JOIN plain USING (id) WHERE first NOTNULL
)
INSERT INTO found SELECT new, id FROM walk;
INSERT INTO map SELECT old, n FROM found;

-- [copy]
-- In the order of `found`, so that the new rows are appended.
INSERT INTO plain
SELECT m.n, name, value, f.new, s.new, b.new
FROM found AS m CROSS JOIN plain ON id = m.old
LEFT JOIN map AS f ON f.old = first
LEFT JOIN map AS s ON s.old = second
LEFT JOIN map AS b ON b.old = back;
SELECT new FROM map WHERE old = ?1;
