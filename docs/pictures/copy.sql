-- Prints the Graphviz source of docs/pictures/copy.svg: a knight beside his deep copy.
--   make picture
.load copyext
CREATE VIRTUAL TABLE mesh USING pool(file TEXT, copy = share);
CREATE VIRTUAL TABLE node USING pool(
  name   TEXT,
  parts  REF node[],
  mesh   REF mesh,
  owner  WEAK node
);

INSERT INTO mesh(file) VALUES('sword.glb');
INSERT INTO node(name) VALUES('knight'), ('hand'), ('belt'), ('sword');
CREATE TEMP TABLE it AS
SELECT (SELECT ref FROM node WHERE name = 'knight') AS knight,
       (SELECT ref FROM node WHERE name = 'sword') AS sword;
UPDATE node SET parts = (SELECT json_group_array(ref) FROM node WHERE name IN ('hand', 'belt'))
WHERE name = 'knight';
UPDATE node SET parts = (SELECT json_array(sword) FROM it) WHERE name IN ('hand', 'belt');
UPDATE node SET mesh = (SELECT ref FROM mesh), owner = (SELECT knight FROM it) WHERE name = 'sword';

SELECT graph_dot(json_object('original', knight, 'deep_copy(original)', deep_copy(knight))) FROM it;
