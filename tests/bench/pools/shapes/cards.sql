-- [tables]
-- Ordinary tables, for copies of rows: two projects of $cards cards each. A card refers to a label,
-- and to any card of its project, or with $chain to the next one.
CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE label(id INTEGER PRIMARY KEY, project_id INTEGER REFERENCES project ON DELETE CASCADE, name TEXT);
CREATE TABLE board(id INTEGER PRIMARY KEY, project_id INTEGER REFERENCES project ON DELETE CASCADE, name TEXT);
CREATE TABLE card(id INTEGER PRIMARY KEY, board_id INTEGER REFERENCES board ON DELETE CASCADE,
  label_id INTEGER REFERENCES label, after_id INTEGER REFERENCES card, title TEXT, points INTEGER);
CREATE TEMP TABLE n AS
  WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < 2 * $cards)
  SELECT i, $cards AS cards, $cards / 100 AS boards, $cards / 1000 AS labels FROM n;
INSERT INTO project VALUES (1, 'one'), (2, 'two');
INSERT INTO label SELECT i + 1, i / labels + 1, 'label ' || i FROM n WHERE i < 2 * labels;
INSERT INTO board SELECT i + 1, i / boards + 1, 'board ' || i FROM n WHERE i < 2 * boards;
INSERT INTO card SELECT i + 1, i / 100 + 1, i / $cards * labels + i % labels + 1,
  i / cards * cards + iif($chain, i + 1, i * 2654435761 % 1000003) % cards + 1, 'card ' || i, i % 13 FROM n;
DROP TABLE n;
