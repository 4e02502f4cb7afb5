-- The database of the targets `roots` and `row_options`: each kind of key, and few rows.

CREATE TABLE named(name TEXT PRIMARY KEY, ref) WITHOUT ROWID;
CREATE VIRTUAL TABLE node USING pool(name);

CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT UNIQUE, lead_card REFERENCES card, logo_id REFERENCES logo);
CREATE TABLE logo(id BLOB PRIMARY KEY DEFAULT (randomblob(2)), size REAL);
CREATE TABLE board(
  id INTEGER PRIMARY KEY, project_id NOT NULL REFERENCES project ON DELETE CASCADE, no INTEGER,
  UNIQUE(project_id, no)
);
CREATE TABLE lane(board_id REFERENCES board ON DELETE CASCADE, name TEXT COLLATE NOCASE);
CREATE TABLE card(
  id INTEGER PRIMARY KEY, board_id REFERENCES board ON DELETE CASCADE, title TEXT, author_id,
  after_id REFERENCES card ON DELETE SET NULL, token TEXT, extra TEXT, trail TEXT, loud AS (upper(title))
);
CREATE TABLE label(card_id REFERENCES card, word TEXT, PRIMARY KEY(card_id, word)) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(title);
CREATE VIEW titles AS SELECT title FROM card;

INSERT INTO logo VALUES(x'00ff', 1.5);
INSERT INTO project VALUES(1, 'Q2', 2, x'00ff'), (2, 'Q3', NULL, NULL);
INSERT INTO board VALUES(1, 1, 1), (2, 1, 2), (3, 2, 1);
INSERT INTO lane VALUES(1, 'inbox'), (1, 'Done');
INSERT INTO card VALUES
  (1, 1, 'plan', 1, NULL, '018f3c5e-7a10-7c3b-9d2e-5b6a7c8d9e0f', '{"a": [{"b": 2}, {"b": "3"}], "1": 1}', '1/2'),
  (2, 2, 'ship', NULL, 1, 'usr_4f9Kq2LmZ8xW1', NULL, '002'), (3, 3, 'sell', 2, 2, '', '[]', NULL);
INSERT INTO label VALUES(1, 'red'), (2, 'blue');
INSERT INTO search(rowid, title) SELECT id, title FROM card;

CREATE TRIGGER first_lane AFTER INSERT ON board BEGIN INSERT INTO lane VALUES(new.id, 'inbox'); END;
