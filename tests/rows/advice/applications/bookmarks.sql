-- A browser's bookmarks: a prefix on each table, a tree, and keys named for their direction.
CREATE TABLE web_origins(id INTEGER PRIMARY KEY, host TEXT UNIQUE, frecency INT);
CREATE TABLE web_places(id INTEGER PRIMARY KEY, url TEXT, visit_count INT, origin_id INT REFERENCES web_origins);
CREATE TABLE web_historyvisits(id INTEGER PRIMARY KEY, from_visit INT REFERENCES web_historyvisits,
  place_id INT REFERENCES web_places, visit_type INT);
CREATE TABLE web_bookmarks(id INTEGER PRIMARY KEY, type INT, place_id INT REFERENCES web_places,
  parent INT REFERENCES web_bookmarks, position INT, title TEXT, guid TEXT UNIQUE);
CREATE TABLE web_bookmark_notes(id INTEGER PRIMARY KEY, bookmark_id INT NOT NULL REFERENCES web_bookmarks, content TEXT);
INSERT INTO web_origins VALUES (1, 'example.org', 2), (2, 'example.net', 1);
INSERT INTO web_places VALUES (1, 'https://example.org/', 2, 1), (2, 'https://example.net/', 1, 2);
INSERT INTO web_historyvisits VALUES (1, NULL, 1, 1), (2, 1, 2, 2), (3, 2, 1, 1);
INSERT INTO web_bookmarks VALUES (1, 2, NULL, NULL, 0, 'menu', 'Jx8aQ2mZ0pLk'), (2, 2, NULL, 1, 0, 'Read', 'b7TqW1nYc3Rd'),
  (3, 1, 1, 2, 0, 'One', 'Hs5vE9uKo4Xa'), (4, 1, 2, 2, 1, 'Two', 'p2NfG6iBz8Cw'), (5, 1, 2, 1, 1, 'Two', 'Ly0dM3rVt7Se');
INSERT INTO web_bookmark_notes VALUES (1, 3, 'long'), (2, 5, 'short');
