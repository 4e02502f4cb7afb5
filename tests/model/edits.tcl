# Random edits of a small scene, by every route that writes, for the models of what listens to
# changes. An edit may be refused. Source this after harness.tcl and world.tcl.

set scene_schema {
  CREATE VIRTUAL TABLE mesh USING pool(name TEXT UNIQUE, lifetime = counted, copy = share);
  CREATE VIRTUAL TABLE node USING pool(
    name TEXT, size INTEGER DEFAULT 0 CHECK(size >= 0), mesh REF mesh, data REF,
    children REF node[] ON REMOVE DROP, parent WEAK node INVERSE children,
    target WEAK node ON REMOVE NULL, seen WEAK node[]
  );
  CREATE VIRTUAL TABLE lamp USING pool(watts DEFAULT (abs(random()) % 100), spares REF mesh[], extends = node);
  CREATE VIRTUAL TABLE var USING dynamic_pool(arrays = deque);
  CREATE VIRTUAL TABLE selection USING pool(nodes WEAK node[] ON REMOVE DROP, history = no);
  INSERT INTO selection(nodes) VALUES(NULL);
}

set edits {
  {INSERT INTO node(name, parent) VALUES(NAME, NODE)}
  {INSERT INTO node(name, parent, mesh) VALUES(NAME, NODE, MESH), (NAME, NODE, NULL)}
  {INSERT OR IGNORE INTO lamp(name, size, spares) VALUES(NAME, SIZE, json_array(MESH, MESH)), (NAME, -1, NULL)}
  {SELECT pool_add('node', 'name', NAME, 'target', NODE, 'seen', json_array(OTHER, NODE))}
  {SELECT pool_set(NODE, 'mesh', pool_add('mesh', 'name', NAME))}
  {REPLACE INTO mesh(name) VALUES(NAME)}
  {INSERT INTO mesh(name) VALUES(NULL), (NULL), (NULL), (NAME)}
  {DELETE FROM mesh WHERE name IS NULL}
  {UPDATE OR REPLACE mesh SET name = NAME WHERE ref = MESH}
  {UPDATE node SET size = size + SIZE WHERE name = NAME}
  {UPDATE node SET size = SIZE, name = other.name FROM node AS other WHERE other.ref = node.target}
  {UPDATE lamp SET watts = SIZE, size = SIZE WHERE ref = NODE OR ref = OTHER}
  {UPDATE node SET parent = OTHER WHERE ref = NODE}
  {UPDATE node SET children = (SELECT json_group_array(value) FROM (SELECT value FROM json_each(children) ORDER BY key DESC))
   WHERE ref = NODE}
  {SELECT pool_set(NODE, 'name', NAME, 'target', OTHER, 'mesh', MESH)}
  {SELECT pool_insert(NODE, 'children', pool_add('node', 'name', NAME), INDEX)}
  {SELECT pool_insert(NODE, 'seen', OTHER), pool_insert(NODE, 'seen', NODE, 1), pool_insert(NODE, 'seen', OTHER, 1)}
  {WITH n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT 24) SELECT pool_insert(NODE, 'seen', OTHER, -1) FROM n}
  {SELECT pool_take(NODE, 'seen', OTHER), pool_take(pool_get(NODE, 'parent'), 'children', NODE)}
  {SELECT bind_keyed(NODE, 'seen', INDEX, OTHER)}
  {SELECT pool_set(OTHER, 'data', pool_move(NODE, 'data'))}
  {SELECT pool_morph(NODE, 'lamp', 'size', SIZE, 'spares', json_array(MESH))}
  {SELECT pool_morph(NODE, 'node')}
  {SELECT deep_copy(NODE, json_object('set', json_object('name', NAME, 'parent', OTHER)))}
  {SELECT copy_into(NODE, shallow_copy(OTHER))}
  {SELECT graph_import(graph_export(NODE), '{"null": ["node.mesh", "lamp.spares"]}')}
  {SELECT pool_remove(NODE)}
  {SELECT pool_remove(MESH)}
  {SELECT deep_remove(NODE)}
  {DELETE FROM node WHERE name = NAME AND size = SIZE}
  {SELECT pool_retain(MESH)}
  {SELECT pool_release(MESH)}
  {SELECT pool_collect()}
  {SELECT pool_set(NODE, 'data', pool_add('var', JSON))}
  {SELECT assign_keyed(VAR, KEY, JSON)}
  {SELECT assign_keyed(VAR, SIZE)}
  {SELECT assign_keyed_from(VAR, KEY, MESH)}
  {SELECT pool_insert(VAR, NULL, pool_add('var', NAME), INDEX)}
  {SELECT delete_keyed(VAR, KEY)}
  {SELECT assign_keyed(pool_namespace('var', NAME), 'k', JSON)}
  {SELECT pool_remove(VAR)}
  {SELECT pool_insert(ref, 'nodes', NODE) FROM selection}
  {SELECT deep_copy(NODE, '{"link": true}')}
  {SELECT deep_copy(MEMBER, json_object('link', json('true'), 'null', 'node.mesh', 'set', json_object('parent', OTHER)))}
  {SELECT graph_import(graph_export(INSTANCE, '{"link": true, "outside": "mesh"}'), '{"same_database": true}')}
  {SELECT pool_set(MEMBER, 'name', NAME), pool_add('node', 'parent', MEMBER)}
  {SELECT pool_set(ORIGIN, 'size', SIZE), pool_add('node', 'parent', ORIGIN), instance_refresh(MEMBER)}
  {SELECT instance_refresh(INSTANCE)}
  {SELECT pool_remove(ORIGIN), instance_refresh(MEMBER)}
  {SELECT instance_revert(MEMBER)}
  {SELECT instance_apply(MEMBER)}
  {SELECT instance_unlink(INSTANCE)}
}

proc pick {choices} { lindex $choices [expr {int(rand() * [llength $choices])}] }

# One of the refs that QUERY gives, or NULL.
proc pick_ref {query connection} {
  set ref [pick [sql $query $connection]]
  expr {$ref eq "" ? "NULL" : $ref}
}

proc some_edit {connection} {
  if {[one {count(*) FROM node_poolrows} $connection] > 30} {
    return "DELETE FROM node WHERE ref_slot(ref) % 3 = [pick {0 1 2}]"
  }
  set links [sql {SELECT name FROM sqlite_schema WHERE name = 'copyext_links'} $connection]
  set member [expr {$links eq "" ? "" : [pick [sql {SELECT ref || ' ' || instance || ' ' || origin FROM copyext_links} $connection]]}]
  lassign [expr {$member eq "" ? "NULL NULL NULL" : $member}] member instance origin
  string map [list MEMBER $member INSTANCE $instance ORIGIN $origin \
    NODE [pick_ref {SELECT ref FROM node_poolrows} $connection] \
    OTHER [pick_ref {SELECT ref FROM node_poolrows} $connection] \
    MESH [pick_ref {SELECT ref FROM mesh_poolrows} $connection] \
    VAR [pick_ref {SELECT ref FROM var_poolrows WHERE type IN ('array', 'hash')} $connection] \
    NAME '[pick {a b c d}]' SIZE [pick {-1 0 1 2}] INDEX [pick {0 0 1 -1}] KEY [pick {'k' 'é' 0 0 1 4}] \
    JSON [pick {{json('[1, null, [2.5]]')} {json('{"k": "x", "é": []}')} 7}]] [pick $::edits]
}

# Runs an edit. A refusal is fine, but not one that speaks of damage or of a bug in the test.
proc try_edit {edit connection} {
  if {[setting COPYEXT_SEED ""] ne ""} { puts "$connection: $edit" }
  if {![catch { sql $edit $connection } message]} { return 1 }
  require {![regexp {history|damaged|malformed|syntax|no such|locked|mirror|_pool} $message]} {$edit: $message}
  return 0
}

proc seeds {quick} {
  if {[setting COPYEXT_SEED ""] ne ""} { return $::env(COPYEXT_SEED) }
  for {set seed 1} {$seed <= ($::long ? 100 : $quick)} {incr seed} { lappend seeds $seed }
  return $seeds
}

# The hook `mirroring` keeps the table `mirror` equal to the pool node, from its rows alone. It fails
# if a row's kind or its old values disagree with what it was told before.
set mirror_schema {
  CREATE TABLE mirror(ref INTEGER PRIMARY KEY, name, size, mesh, children, parent, target, seen);
  CREATE VIEW mirroring AS
    SELECT *, NULL AS "$change", NULL AS "$old_name", NULL AS "$old_size", NULL AS "$old_mesh",
           NULL AS "$old_children", NULL AS "$old_parent", NULL AS "$old_target"
    FROM mirror;
  CREATE TRIGGER mirror_one INSTEAD OF INSERT ON mirroring BEGIN
    SELECT RAISE(ABORT, 'the mirror has other values')
    WHERE (SELECT json_array(name, size, mesh, children, parent, target) FROM mirror WHERE ref = NEW.ref)
      IS NOT iif(NEW."$change" = 'add', NULL, json_array(NEW."$old_name", NEW."$old_size", NEW."$old_mesh",
                 NEW."$old_children", NEW."$old_parent", NEW."$old_target"));
    DELETE FROM mirror WHERE ref = NEW.ref;
    INSERT INTO mirror SELECT NEW.ref, NEW.name, NEW.size, NEW.mesh, NEW.children, NEW.parent, NEW.target, NEW.seen
    WHERE NEW."$change" <> 'remove';
  END;
  SELECT pool_alter('node', 'SET on_change = mirroring');
}
set mirrored_nodes {SELECT ref, name, size, mesh, children, parent, target, seen FROM node}

proc require_mirrored {connection} {
  set mirror [sql {SELECT * FROM mirror} $connection]
  set nodes [sql $::mirrored_nodes $connection]
  require {$mirror eq $nodes} {the mirror has $mirror, and the pool has $nodes}
}
