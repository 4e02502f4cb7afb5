-- The playground's sample. As in most real schemas, some things are left unsaid: whether a project
-- owns its labels, and that comment.card_id is a key.
CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE team(id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE label(id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES project, name TEXT);
CREATE TABLE card(
  id INTEGER PRIMARY KEY,
  project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
  title TEXT,
  label_id INTEGER REFERENCES label,
  team_id INTEGER REFERENCES team,
  waits_for INTEGER REFERENCES card
);
CREATE TABLE comment(id INTEGER PRIMARY KEY, card_id INTEGER NOT NULL, body TEXT);

INSERT INTO project VALUES (1, 'Launch'), (2, 'Office move');
INSERT INTO team VALUES (1, 'Design'), (2, 'Engineering'), (3, 'Facilities');
INSERT INTO label VALUES (1, 1, 'urgent'), (2, 1, 'nice to have'), (3, 2, 'heavy');
INSERT INTO card VALUES
  (1, 1, 'Draw the logo', 2, 1, NULL), (2, 1, 'Build the site', 1, 2, 1), (3, 1, 'Ship', 1, 2, 2),
  (4, 2, 'Pack', 3, 3, NULL), (5, 2, 'Unpack', 3, 3, 4);
INSERT INTO comment VALUES
  (1, 1, 'Blue, please.'), (2, 2, 'It needs the logo first.'), (3, 3, 'Not on a Friday.'),
  (4, 4, 'Mind the plants.');
