# What the tests of instances have in common: a pool of scene nodes, and ways to build and show them.
source [file dirname [info script]]/pool_harness.tcl

set scene_schema {
  CREATE VIRTUAL TABLE mesh USING pool(name TEXT, copy = share);
  CREATE VIRTUAL TABLE node USING pool(
    name     TEXT,
    x        INTEGER,
    colour   TEXT,
    speed    INTEGER CHECK(speed IS NULL OR x IS NULL OR speed + x < 1000),
    hp       INTEGER DEFAULT 10 ON COPY DEFAULT,
    children REF node[] ON REMOVE DROP,
    parent   WEAK node INVERSE children,
    gun      REF node,
    aim      WEAK node ON REMOVE NULL,
    seen     WEAK node[],
    meshes   REF mesh[],
    owner    REF node ON COPY KEEP
  );
}
schema $scene_schema

# Adds the nodes of a tree that is written as `tree` shows it, and returns its root.
proc build {text} {
  set holders {}
  foreach token [regexp -all -inline {\w+|[()]} $text] {
    switch $token {
      ( { lappend holders $ref }
      ) { set ref [lindex $holders end]; set holders [lrange $holders 0 end-1] }
      default { set ref [expr {[llength $holders] ? [grow [lindex $holders end] $token] : [add node name $token]}] }
    }
  }
  return $ref
}

# The names under REF, as in: car(body(seat) wheel)
proc tree {ref} {
  set children [lmap child [items $ref children] { tree $child }]
  return [get $ref name][expr {[llength $children] ? "([join $children])" : ""}]
}

# The node called NAME that ROOT reaches, or "".
proc part {root name} {
  lindex [sql {SELECT n.ref FROM graph_walk($root) AS w JOIN node AS n ON n.ref = w.ref WHERE name = $name}] 0
}

# What pool_get gives for REF and the keys ARGS, without double quotes.
proc shown {ref args} { string map {\" ""} [one "pool_get([join [list $ref {*}[lmap key $args { string cat '$key' }]] ,])"] }
proc type_of {ref} { one {pool_type($ref)} }

proc link {template {options {}}} {
  one "deep_copy($template, json_object('link', json('true')[expr {$options eq "" ? "" : ", $options"}]))"
}

proc refresh {root} { one {instance_refresh($root)} }
proc revert {ref args} { one "instance_revert([join [list $ref {*}[lmap a $args { string cat '$a' }]] ,])" }
proc apply_ {ref args} { one "instance_apply([join [list $ref {*}[lmap a $args { string cat '$a' }]] ,])" }

# Writes fields, as in: put $car x 3 colour red
proc put {ref args} {
  foreach {field value} $args {
    if {$value eq "NULL"} { sql {SELECT pool_set($ref, $field, NULL)} } else { sql {SELECT pool_set($ref, $field, $value)} }
  }
}

# Adds a node called NAME to the children of HOLDER, at the end or at INDEX.
proc grow {holder name {index {}}} {
  set ref [add node name $name]
  sql "SELECT pool_insert($holder, 'children', $ref[expr {$index eq "" ? "" : ", $index"}])"
  return $ref
}

proc origin {ref} { lindex [sql {SELECT origin FROM instance_links($ref) WHERE ref = $ref}] 0 }

# Each override of the instance ROOT, as name.field, name.field+item or name.field-item.
proc edits {root} {
  lsort [sql {
    WITH link AS (SELECT pool_get(ref, 'name') AS name, * FROM instance_links($root) WHERE instance = $root),
    item AS (SELECT name, '+' AS sign, added AS items FROM link UNION ALL SELECT name, '-', removed FROM link)
    SELECT name || '.' || value FROM link, json_each(overrides)
    UNION ALL
    SELECT name || '.' || f.key || sign || coalesce(pool_get(i.value, 'name'), 'null')
    FROM item, json_each(items) AS f, json_each(f.value) AS i
  }]
}

# A test that starts with the template $car and its instance $mine.
set spawn_car {set car [build {car(body(seat) wheel)}]; set mine [link $car]}
proc with_car {name script result} { check $name "$::spawn_car\n$script" $result }
