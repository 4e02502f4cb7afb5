-- The database of the targets `paths` and `stored_sql`, which add what their input says.

CREATE TABLE named(name TEXT PRIMARY KEY, ref) WITHOUT ROWID;
CREATE TABLE note(id INTEGER PRIMARY KEY, body);
INSERT INTO note VALUES(1, NULL), (2, NULL);
