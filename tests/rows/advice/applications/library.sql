-- A library of e-books: keys that are bare nouns, and link tables.
CREATE TABLE books(id INTEGER PRIMARY KEY, title TEXT, series_index REAL, uuid TEXT, flags INT, has_cover INT);
CREATE TABLE authors(id INTEGER PRIMARY KEY, name TEXT UNIQUE, link TEXT);
CREATE TABLE series(id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE languages(id INTEGER PRIMARY KEY, lang_code TEXT UNIQUE);
CREATE TABLE ratings(id INTEGER PRIMARY KEY, rating INT UNIQUE);
CREATE TABLE books_authors_link(id INTEGER PRIMARY KEY, book INT NOT NULL REFERENCES books,
  author INT NOT NULL REFERENCES authors, UNIQUE(book, author));
CREATE TABLE books_series_link(id INTEGER PRIMARY KEY, book INT NOT NULL UNIQUE REFERENCES books,
  series INT NOT NULL REFERENCES series);
CREATE TABLE books_ratings_link(id INTEGER PRIMARY KEY, book INT NOT NULL REFERENCES books,
  rating INT NOT NULL REFERENCES ratings, UNIQUE(book, rating));
CREATE TABLE comments(id INTEGER PRIMARY KEY, book INT NOT NULL UNIQUE REFERENCES books, text TEXT);
CREATE TABLE data(id INTEGER PRIMARY KEY, book INT NOT NULL REFERENCES books, format TEXT, uncompressed_size INT,
  UNIQUE(book, format));
INSERT INTO books VALUES (1, 'Emma', 1.0, '3f2a9c10-7b4e-4d21-8c55-1e9f0a6b2d73', 1, 1),
  (2, 'Dune', 2.0, '9b8e7d60-2c1f-4a35-b7d9-5f4e3a2c1b08', 1, 0);
INSERT INTO authors VALUES (1, 'Austen', ''), (2, 'Herbert', '');
INSERT INTO series VALUES (1, 'Classics'), (2, 'Arrakis');
INSERT INTO languages VALUES (1, 'eng');
INSERT INTO ratings VALUES (1, 2), (2, 10);
INSERT INTO books_authors_link VALUES (1, 1, 1), (2, 2, 2);
INSERT INTO books_series_link VALUES (1, 1, 1), (2, 2, 2);
INSERT INTO books_ratings_link VALUES (1, 1, 2), (2, 2, 1);
INSERT INTO comments VALUES (1, 2, 'sand'), (2, 1, 'tea');
INSERT INTO data VALUES (1, 1, 'EPUB', 400), (2, 1, 'PDF', 900), (3, 2, 'EPUB', 700);
