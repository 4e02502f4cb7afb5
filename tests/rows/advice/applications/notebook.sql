-- A notebook that syncs: hexadecimal ids, a `parent_id` that means another table, and numbered types.
CREATE TABLE folders(id TEXT PRIMARY KEY, title TEXT NOT NULL, parent_id TEXT REFERENCES folders);
CREATE TABLE notes(id TEXT PRIMARY KEY, parent_id TEXT NOT NULL REFERENCES folders, title TEXT, "order" INT,
  conflict_original_id TEXT REFERENCES notes, master_key_id TEXT);
CREATE TABLE tags(id TEXT PRIMARY KEY, title TEXT);
CREATE TABLE note_tags(id TEXT PRIMARY KEY, note_id TEXT NOT NULL REFERENCES notes, tag_id TEXT NOT NULL REFERENCES tags);
CREATE TABLE alarms(id INTEGER PRIMARY KEY, note_id TEXT NOT NULL REFERENCES notes, trigger_time INT);
CREATE TABLE revisions(id TEXT PRIMARY KEY, item_type INT NOT NULL, item_id TEXT NOT NULL, body_diff TEXT);
INSERT INTO folders VALUES ('f1a09c3e5b7d4f2681c0e9a7b5d3f1e2', 'Work', NULL),
  ('f2b18d4f6c8e4a3792d1f0b8c6e4a2f3', 'Trips', 'f1a09c3e5b7d4f2681c0e9a7b5d3f1e2'),
  ('f3c27e5a7d9f4b48a3e2a1c9d7f5b3a4', 'Home', NULL);
INSERT INTO notes VALUES ('a1d36f6b8e0a4c59b4f3b2d0e8a6c4b5', 'f1a09c3e5b7d4f2681c0e9a7b5d3f1e2', 'Plan', 1, NULL, NULL),
  ('a2e45a7c9f1b4d60c5a4c3e1f9b7d5c6', 'f2b18d4f6c8e4a3792d1f0b8c6e4a2f3', 'Oslo', 2,
   'a1d36f6b8e0a4c59b4f3b2d0e8a6c4b5', '99e45a7c9f1b4d60c5a4c3e1f9b7d500'),
  ('a3f54b8d0a2c4e71d6b5d4f2a0c8e6d7', 'f3c27e5a7d9f4b48a3e2a1c9d7f5b3a4', 'Milk', 1, NULL, NULL);
INSERT INTO tags VALUES ('b1a63c9e1b3d4f82e7c6e5a3b1d9f7e8', 'soon');
INSERT INTO note_tags SELECT 'c' || substr(notes.id, 2), notes.id, tags.id FROM notes, tags;
INSERT INTO alarms SELECT NULL, id, 1740823200000 FROM notes WHERE title <> 'Plan';
INSERT INTO revisions SELECT 'd' || substr(id, 2), 1, id, '[]' FROM notes;
INSERT INTO revisions SELECT 'e' || substr(id, 2), 2, id, '[]' FROM folders WHERE parent_id IS NULL;
