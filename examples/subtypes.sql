-- A drawing whose one list holds shapes of several types.
.load copyext

CREATE VIRTUAL TABLE shape USING pool(name TEXT ON COPY SUFFIX ' copy', colour TEXT);
CREATE VIRTUAL TABLE circle USING pool(radius REAL NOT NULL, extends = shape, final = yes);
CREATE VIRTUAL TABLE label USING pool(words TEXT, extends = shape, copy_owner = parent);
CREATE VIRTUAL TABLE layer USING pool(shapes REF shape[], extends = shape);

INSERT INTO layer(name, shapes) VALUES('sky', json_array(
  pool_add('circle', 'name', 'sun', 'colour', 'gold', 'radius', 3),
  pool_add('label', 'name', 'title', 'colour', 'black', 'words', 'Noon')));

.print A deep copy keeps the type of each shape:
SELECT pool_get(deep_copy(ref), 'name') FROM layer;
SELECT name, pool_type(ref) FROM shape WHERE name LIKE '% copy';

.print A shallow copy of a layer has the same shapes:
SELECT pool_get(shallow_copy(ref), 'shapes') = shapes FROM layer WHERE name = 'sky';

.print A label can be assigned a plain shape, and keeps its words. A circle cannot:
INSERT INTO shape(name, colour) VALUES('style', 'red');
SELECT copy_accepts('label', 'shape'), copy_accepts('circle', 'shape');
SELECT pool_get(copy_into(ref, (SELECT ref FROM shape WHERE name = 'style')))
FROM label WHERE name = 'title';

.print The label becomes a circle, and the layer still has it:
SELECT pool_get(pool_morph(ref, 'circle', 'radius', 1.5)) FROM label WHERE name = 'title';
SELECT pool_type(value) FROM layer, json_each(shapes) WHERE name = 'sky';
