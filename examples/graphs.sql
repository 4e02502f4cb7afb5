-- Look at a graph, then move it to another database.
.load copyext
CREATE VIRTUAL TABLE folder USING pool(name TEXT, folders REF folder[], parent WEAK folder);
CREATE TEMP VIEW named AS SELECT name, ref FROM main.folder;

INSERT INTO folder(name) VALUES('home');
INSERT INTO folder(name, parent) SELECT 'music', ref FROM named WHERE name = 'home';
INSERT INTO folder(name, parent) SELECT 'photos', ref FROM named WHERE name = 'home';
INSERT INTO folder(name, parent) SELECT 'summer', ref FROM named WHERE name = 'photos';
UPDATE folder AS f SET folders = (SELECT json_group_array(ref) FROM folder WHERE parent = f.ref);

.print -- All that home holds
SELECT depth, pool_get(w.ref, 'name') FROM named, graph_walk(named.ref) AS w WHERE name = 'home';

.print -- The way up from summer
SELECT pool_get(w.ref, 'name') FROM named, graph_walk(named.ref, 'folder.parent') AS w
WHERE name = 'summer';

.print -- What refers to photos
SELECT pool_get(holder, 'name'), field, iif(weak, 'weak', 'strong')
FROM named, graph_referrers(named.ref) WHERE name = 'photos';

.print -- Photos, in another database: its weak ref to home is left behind
CREATE TEMP TABLE parcel AS SELECT graph_export(ref) AS document FROM named WHERE name = 'photos';
ATTACH ':memory:' AS backup;
CREATE VIRTUAL TABLE backup.folder USING pool(name TEXT, folders REF folder[], parent WEAK folder);
SELECT pool_use('backup');
SELECT pool_get(graph_import(document), 'name') FROM parcel;
SELECT name, pool_get(parent, 'name') FROM backup.folder;
SELECT name, live, copyext_check() FROM pool_list;
