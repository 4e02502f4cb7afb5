-- A first look from the shell: a pool, a copy, and an error.
.load copyext
CREATE VIRTUAL TABLE node USING pool(name TEXT NOT NULL, children REF node[], parent WEAK node);
INSERT INTO node(name) VALUES('root');
INSERT INTO node(name, parent) SELECT 'leaf', ref FROM node;
SELECT pool_insert(parent, 'children', ref) FROM node WHERE name = 'leaf';
SELECT deep_copy(ref) FROM node WHERE name = 'root';
SELECT * FROM node;
INSERT INTO node(name) VALUES(NULL);
SELECT pool_get(2, 'name');
