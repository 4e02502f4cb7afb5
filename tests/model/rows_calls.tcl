# Random calls on the databases of rows.tcl: their roots and options, as the model and as JSON.
source [file dirname [info script]]/rows.tcl

proc json_string {text} { return "\"$text\"" }
proc json_strings {texts} { return "\[[join [lmap text $texts { json_string $text }] ,]\]" }
proc json_object {members} {
  return "{[join [lmap {name value} $members { string cat [json_string $name] : $value }] ,]}"
}

proc links_used_as {use} {
  lmap name [lsort [array names ::link]] { expr {[link_has $name use] eq $use ? $name : [continue]} }
}

proc some_of {items chance} {
  lmap item $items { expr {[one_in $chance] ? $item : [continue]} }
}

# A row or two of t0, sometimes with a row of another table; or a group of t0; or all of t0.
proc start_call {state} {
  set ::call {filtered {} skipped {} prune 0 map {} matched {} into 0 is_by_schema 0}
  set roots [switch [below 8] {
    0 { dict keys $state t0.* }
    1 { dict keys [dict filter $state script {row facts} {
          expr {[table_of $row] eq "t0" && [dict get $facts grp] == [dict get $state t0.1/0 grp]}
        }] }
    2 { list t0.2/0 [pick {*}[dict keys $state]] }
    3 { list t0.1/0 t0.2/0 }
    default { list t0.2/0 }
  }]
  dict set ::call roots [lsort -unique $roots]
}

# Gives each link one of USES. The options name them all, and "skip": "*" settles the rest.
proc choose_links_by_name {uses} {
  global link
  foreach name [lsort [array names link]] { dict set link($name) use [pick {*}$uses] }
  set owned [lmap row [call_has roots] { table_of $row }]
  foreach round $::tables {
    foreach name [links_used_as follow] { if {[link_has $name parent] in $owned} { lappend owned [table_of $name] } }
    foreach name [links_used_as parts] { if {[table_of $name] in $owned} { lappend owned [link_has $name parent] } }
  }
  # Following a key into a table that only "parents" brings has a meaning of its own.
  foreach name [links_used_as follow] { if {[link_has $name parent] ni $owned} { dict set link($name) use none } }
  set climbed [lmap name [concat [links_used_as parts] [links_used_as parents]] { link_has $name parent }]
  dict set ::call filtered [lmap table [some_of $::tables 4] { expr {$table in $climbed ? [continue] : $table} }]
}

# Leaves it to CASCADE, and keeps some rows out, with or without pruning.
proc choose_links_by_schema {} {
  foreach name [array names ::link] {
    if {[link_has $name action] eq "CASCADE"} { dict set ::link($name) use follow }
  }
  set with_roots [lmap row [call_has roots] { table_of $row }]
  dict set ::call skipped [lmap table [some_of $::tables 4] { expr {$table in $with_roots ? [continue] : $table} }]
  dict set ::call filtered [some_of $::tables 2]
  dict set ::call prune [expr {![one_in 4]}]
  dict set ::call is_by_schema 1
}

proc key_json {schema row} {
  one "json_quote(k) FROM $schema.[table_of $row] WHERE tag || '/' || gen = \$row"
}

# Maps a row that is no root to a row of the target, and matches some tables by their tags.
proc choose_counterparts {state} {
  set row [pick {*}[dict keys $state]]
  if {[one_in 2] && $row ni [call_has roots]} {
    dict set ::call map $row [table_of $row].[expr {[below $::size] + 1}]/0
  }
  dict set ::call matched [some_of [lrange $::tables 1 end] 3]
}

# The roots in each form that they have: true, a condition, or keys.
proc roots_json {} {
  json_object [concat {*}[lmap table $::tables {
    set rows [lsearch -all -inline [call_has roots] $table.*]
    if {$rows eq ""} continue
    if {[llength $rows] == [one "count(*) FROM main.$table"]} {
      list main.$table true
    } elseif {[one_in 3]} {
      list main.$table [json_object [list where [json_string "tag || '/' || gen IN ('[join $rows ',']')"]]]
    } else {
      list main.$table "\[[join [lmap row $rows { key_json main $row }] ,]\]"
    }
  }]]
}

proc references_json {} {
  set forms {array {"path": "$.see[*]"} names {"path": "$.by", "names": true} text {"separator": "/"}}
  set references [lmap table $::tables {
    dict with ::link($table.j) {}
    string cat "{\"from\": \"$table.j\", \"to\": \"$parent.k\", " [dict get $forms $action] "}"
  }]
  if {$::searched} { lappend references {{"from": "search.rowid", "to": "t0.k"}} }
  return "\[[join $references ,]\]"
}

# The options of the call, with the members EXTRA. Keys in "map" are those of the database TARGET.
proc options_json {{extra {}} {target main}} {
  set follow [expr {$::searched ? "search.rowid" : ""}]
  if {[call_has is_by_schema]} {
    set skip [concat [call_has skipped] [lmap name [links_used_as none] {
      expr {[link_has $name action] in {{NO ACTION} RESTRICT} ? $name : [continue]}
    }]]
  } else {
    set skip *
    lappend follow {*}[links_used_as follow]
  }
  set options [dict create follow [json_strings $follow] skip [json_strings $skip] \
    parts [json_strings [links_used_as parts]] parents [json_strings [links_used_as parents]] \
    references [references_json] columns {{"*.gen": {"sql": "gen + 1"}, "*.token": "random", "*.no": {"next": ["grp"]}}}]
  if {![call_has prune]} { dict set options prune false }
  dict set options where [json_object [concat {*}[lmap table [call_has filtered] {
    list $table [pick {"grp <> 2"} {{"grp": [0, 1]}}]
  }]]]
  dict set options match [json_object [concat {*}[lmap table [call_has matched] { list $table {["tag"]} }]]]
  dict for {row counterpart} [call_has map] {
    dict set options map [json_object [list [table_of $row] \
      "\[\[[key_json main $row], [key_json $target $counterpart]\]\]"]]
  }
  json_object [dict merge $options $extra]
}

# Calls FUNCTION, which must turn the state of SCHEMA into EXPECTED and return how many rows it
# gained or lost. If EXPECTED is "refused", or IS_CYCLIC, it must or may fail and change nothing.
# Returns whether it succeeded.
proc require_call {function options expected {schema main} {is_cyclic 0}} {
  set roots [roots_json]
  set ::last_call "${function}('$roots', '$options') with foreign_keys = [sql {PRAGMA foreign_keys}]"
  set before [contents db $schema]
  set count_before [count_rows $schema]
  if {[catch { one "${function}(\$roots, \$options)" } result]} {
    set is_excused [expr {$is_cyclic && [sql {PRAGMA foreign_keys}] && [string match *cycle* $result]}]
    if {$expected ne "refused" && !$is_excused} { error "$result, from $::last_call" }
    if {[contents db $schema] ne $before} { error "changes were left by the failed $::last_call" }
    return 0
  }
  if {$expected eq "refused"} { error "no error from $::last_call" }
  require_state $expected [read_state $schema]
  if {$result != abs([count_rows $schema] - $count_before)} { error "$result is not the count of $::last_call" }
  if {[sql "PRAGMA $schema.foreign_key_check"] ne ""} { error "a foreign key is broken after $::last_call" }
  return 1
}

proc count_rows {schema} {
  set names [sql "SELECT name FROM $schema.sqlite_schema WHERE name GLOB 't?' OR name = 'search'"]
  tcl::mathop::+ {*}[lmap table $names { one "count(*) FROM $schema.$table" }]
}

# row_walk must list just ROWS, each with a holder among them unless it is a root.
proc require_walk {options rows} {
  set roots [roots_json]
  set walked {}
  db eval {SELECT * FROM row_walk($roots, $options) WHERE source <> 'search'} step {
    set row [one "tag || '/' || gen FROM main.$step(source) WHERE k = \$step(key)"]
    lappend walked $row
    if {($step(role) eq "root") != ($row in [call_has roots])} { error "$row is $step(role) under $options" }
    if {$step(role) eq "root"} continue
    set holder [one "tag || '/' || gen FROM main.$step(holder_source) WHERE k = \$step(holder_key)"]
    if {![dict exists $rows $holder]} { error "$row is held by $holder under $options" }
  }
  if {[lsort $walked] ne [lsort [dict keys $rows]]} {
    error "row_walk('$roots', '$options') gives [lsort $walked], and not [lsort [dict keys $rows]]"
  }
}

set any_action {CASCADE CASCADE {NO ACTION} {NO ACTION} RESTRICT {SET NULL} {SET DEFAULT}}
set mostly_cascade {CASCADE CASCADE CASCADE CASCADE {NO ACTION} {SET NULL}}

# Fills main, starts a call, and returns the state. `ddl` is left with the schema's statements.
proc random_database {actions sparseness} {
  set ::ddl [random_schema $actions]
  create_tables main $::ddl
  fill_tables main 0 $sparseness
  set state [read_state]
  start_call $state
  return $state
}

proc foreign_keys_at_random {} {
  sql "PRAGMA foreign_keys = [below 2]"
}
