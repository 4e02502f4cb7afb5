-- Duplicates a project, with its labels and cards, in ordinary tables.
.load copyext
PRAGMA foreign_keys = ON;
CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE label(id INTEGER PRIMARY KEY, project_id INTEGER REFERENCES project, name TEXT);
CREATE TABLE card(id INTEGER PRIMARY KEY, project_id INTEGER REFERENCES project ON DELETE CASCADE,
                  label_id INTEGER REFERENCES label, after_id INTEGER REFERENCES card, title TEXT);
INSERT INTO project VALUES (1, 'Launch');
INSERT INTO label VALUES (1, 1, 'urgent');
INSERT INTO card VALUES (1, 1, 1, NULL, 'Write'), (2, 1, 1, 1, 'Ship');

.print The schema says that a project owns its cards, but not whether it owns its labels:
SELECT via, action, count FROM copy_row_plan('project', 1) WHERE action IN ('copy', 'ambiguous');

.print The new project:
SELECT deep_copy_row('project', 1, '{"follow": ["label"], "set": {"name": "Relaunch"}}');

.print Its cards point at its own label, and at each other:
SELECT * FROM card WHERE project_id = copy_of('project', 1);
