-- A binary tree, stored level by level. Each node has a weak link to its parent.

-- [fill]
INSERT INTO plain
SELECT n, 'node ' || n, n, iif(2 * n <= ?1, 2 * n, NULL), iif(2 * n < ?1, 2 * n + 1, NULL),
       nullif(n / 2, 0)
FROM numbers;
