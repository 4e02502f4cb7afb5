# Random databases of ordinary tables, and a model in plain Tcl of what the row functions do to them.
#
# A row is named TABLE.NUMBER/GENERATION, from its columns `tag` and `gen`; a copy has the next
# generation. A state is a dict from each row's name to its `grp`, and to the names of the rows that
# its links `a`, `b` and `j` lead to. So a state has no keys, and two are compared by content.
#
# These globals describe the database and the call:
#   tables, size  how many tables there are, and how many rows each starts with
#   link(T.C)     a link's parent, its action, whether it is required, and its use in the options:
#                 follow, parts, parents or none. `j` is a reference, whose action is its form
#   searched      whether an FTS table has a row for each row of t0
#   call          a dict: roots, filtered and skipped tables, prune, map, matched tables, into
source [file dirname [info script]]/../support/rows.tcl

proc below {n} { expr {int(rand() * $n)} }
proc pick {args} { lindex $args [below [llength $args]] }
proc one_in {n} { expr {[below $n] == 0} }
proc table_of {row} { lindex [split $row .] 0 }
proc copy_name {row} { string map {/0 /1} $row }
proc link_has {name fact} { dict get $::link($name) $fact }

# Runs SCRIPT as a test for each of QUICK seeds, or for many more under COPYEXT_LONG.
proc for_each_seed {name quick script} {
  for {set seed 1} {$seed <= $quick * ([setting COPYEXT_LONG ""] eq "" ? 1 : 25)} {incr seed} {
    check $name-$seed "expr {srand([zlib crc32 $name$seed] % 2147483647)}; $script" {}
  }
}

proc reference_text {form keys is_text} {
  set quoted [lmap key $keys { json_string $key }]
  switch $form {
    array { return "{\"see\": \[[join [expr {$is_text ? $quoted : $keys}] ,]\], \"n\": 1}" }
    names { return "{\"by\": {[join [lmap key $quoted { string cat $key :1 }] ,]}}" }
    text { join $keys / }
  }
}

proc reference_keys {form text} {
  switch $form {
    array { sql {SELECT value FROM json_each($text, '$.see')} }
    names { sql {SELECT key FROM json_each($text, '$.by')} }
    text { split $text / }
  }
}

# ACTIONS are those that the foreign keys may have. A few more rows get the same schema from
# fill_tables. SET DEFAULT leads to row 1.
proc random_schema {actions} {
  global tables size link searched key_of
  set tables [lrange {t0 t1 t2 t3} 0 [below 4]]
  set size [pick 2 5 12]
  array unset link
  foreach table $tables {
    set key_of($table) [pick {INTEGER PRIMARY KEY} {INTEGER PRIMARY KEY} {INT PRIMARY KEY} \
      {TEXT PRIMARY KEY DEFAULT ('x' || hex(randomblob(8)))}]
    foreach column {a b} {
      set action [pick {*}$actions]
      set link($table.$column) [dict create parent [pick {*}$tables] action $action use none \
        required [expr {$action ne "SET NULL" && [one_in 5]}]]
    }
    set link($table.j) [dict create parent [pick {*}$tables] action [pick array names text] use none required 0]
  }
  set searched [expr {[string match INT* $key_of(t0)] && [one_in 4]}]
  set statements {}
  foreach table $tables {
    set columns [lmap column {a b} {
      dict with link($table.$column) {}
      # With foreign keys on, SQLite cannot write a row that points at itself by a value of another type.
      set type [expr {$parent eq $table && [string match TEXT* $key_of($table)] ? "TEXT" : [pick INT {}]}]
      string cat "$column $type " [expr {$required ? "NOT NULL" : ""}] \
        [expr {$action eq "SET DEFAULT" ? " DEFAULT 1" : ""}] " REFERENCES $parent ON DELETE $action"
    }]
    lappend statements "CREATE TABLE @.${table}(k $key_of($table), tag TEXT, gen INT, grp INT, no INT,
      token TEXT UNIQUE, j TEXT, [join $columns ,], UNIQUE(grp, no)) [pick {} {} {WITHOUT ROWID}]"
    if {[one_in 2]} { lappend statements "CREATE INDEX @.i$table ON ${table}([pick a b])" }
    if {[one_in 4]} {
      lappend statements "CREATE TRIGGER @.r$table AFTER [pick INSERT DELETE] ON $table BEGIN SELECT 1; END"
    }
  }
  if {$searched} { lappend statements {CREATE VIRTUAL TABLE @.search USING fts5(tag)} }
  return [join $statements ";\n"]
}

proc create_tables {schema statements} {
  sql [string map [list @ $schema] $statements]
}

# Row NUMBER gets the key FIRST + NUMBER. One link in SPARSENESS leads somewhere, if it need not.
proc fill_tables {schema first sparseness} {
  global tables size link key_of
  foreach table $tables {
    for {set i 1} {$i <= $size} {incr i} {
      set values [lmap column {a b} {
        expr {[link_has $table.$column required] || [one_in $sparseness] ? $first + [below $size] + 1 : "NULL"}
      }]
      dict with link($table.j) {}
      set keys [lsort -unique [lmap - [lrepeat [expr {[one_in [expr {2 * $sparseness}]] * 2}] -] {
        expr {$first + [below $size] + 1}
      }]]
      set j [reference_text $action $keys [string match TEXT* $key_of($parent)]]
      sql "INSERT INTO $schema.$table VALUES ($first + $i, '$table.$i', 0, [below 3], $first + $i,
             'tok-' || printf('%08x', [below 2000000000]), \$j, [join $values ,])"
    }
  }
  if {$::searched} { sql "INSERT INTO $schema.search(rowid, tag) SELECT k, tag FROM $schema.t0" }
}

# The state of a database. A key that finds no row is shown as it stands.
proc read_state {{schema main}} {
  foreach table $::tables {
    db eval "SELECT k, tag || '/' || gen AS row FROM $schema.$table" { set name($table,$k) $row }
  }
  set state {}
  foreach table $::tables {
    foreach {k grp a b j} [sql "SELECT k, grp, a, b, j FROM $schema.$table"] {
      set row $name($table,$k)
      if {[dict exists $state $row]} { error "there are two rows $row" }
      dict set state $row grp $grp
      foreach column {a b j} keys [list $a $b [reference_keys [link_has $table.j action] $j]] {
        set parent [link_has $table.$column parent]
        dict set state $row $column [lmap key $keys {
          if {$key eq "NULL"} continue
          expr {[info exists name($parent,$key)] ? $name($parent,$key) : "nothing:$key"}
        }]
      }
    }
  }
  if {$::searched} {
    foreach {k tag} [sql "SELECT rowid, tag FROM $schema.search WHERE search MATCH 't0'"] {
      dict set state [expr {[info exists name(t0,$k)] ? $name(t0,$k) : "nothing:$k"}] found $tag
    }
  }
  return $state
}

proc require_state {expected actual} {
  foreach row [lsort -unique [concat [dict keys $expected] [dict keys $actual]]] {
    lassign [lmap state [list $expected $actual] {
      expr {[dict exists $state $row] ? [lsort -stride 2 [dict get $state $row]] : "absent"}
    }] should is
    if {$should ne $is} { error "$row should be {$should}, and is {$is}, after $::last_call" }
  }
}

# Every link between rows, as the child, the link's name and the parent.
proc edges_of {state} {
  set edges {}
  dict for {row facts} $state {
    foreach column {a b j} {
      foreach target [dict get $facts $column] { lappend edges $row [table_of $row].$column $target }
    }
  }
  return $edges
}

# Adds to the dict ROWS until STEP adds no more. STEP sees `child`, `name` and `parent` of an edge.
proc grow {rows_variable state step} {
  upvar 1 $rows_variable rows child child name name parent parent
  set edges [edges_of $state]
  for {set before -1} {$before != [dict size $rows]} {} {
    set before [dict size $rows]
    foreach {child name parent} $edges { uplevel 1 $step }
  }
}

proc call_has {option} { dict get $::call $option }
proc as_set {rows} { concat {*}[lmap row $rows { list $row 1 }] }

proc is_kept_out {state row} {
  set table [table_of $row]
  expr {$table in [call_has skipped] || ($table in [call_has filtered] && [dict get $state $row grp] == 2)}
}

# The roots, what they own and their parts. No row of SHARED is taken as a part.
proc model_owned {state {shared {}}} {
  set rows [as_set [call_has roots]]
  set closed [dict merge [call_has map] [model_left_behind $state]]
  grow rows $state {
    set use [link_has $name use]
    if {$use eq "follow" && [dict exists $rows $parent] && ![dict exists $closed $child] &&
        ![is_kept_out $state $child]} { dict set rows $child 1 }
    if {$use eq "parts" && [dict exists $rows $child] && ![dict exists $closed $parent] &&
        ![dict exists $shared $parent]} { dict set rows $parent 1 }
  }
  return $rows
}

# What would go if everything were copied, and the unwanted rows were then deleted.
proc model_left_behind {state} {
  if {![call_has prune]} { return {} }
  set all [as_set [call_has roots]]
  grow all $state {
    if {[link_has $name action] eq "CASCADE" && [dict exists $all $parent]} { dict set all $child 1 }
  }
  set left [dict filter $all script {row -} { expr {$row ni [call_has roots] && [is_kept_out $state $row]} }]
  grow left $state {
    if {[link_has $name action] eq "CASCADE" && [dict exists $left $parent] && $child ni [call_has roots]} {
      dict set left $child 1
    }
  }
  return $left
}

proc is_matched {row} { expr {[table_of $row] in [call_has matched]} }

# The state of the target after a copy, or "refused". A matched row's counterpart has its name.
proc model_copy {state target} {
  set owned [model_owned $state]
  set rows $owned
  grow rows $state {
    set is_needed [expr {[link_has $name use] eq "parents" || [call_has into]}]
    if {$is_needed && [dict exists $rows $child] && ![dict exists [call_has map] $parent]} {
      dict set rows $parent 1
    }
  }
  # A parent is written only if some copy points at it.
  set written [dict filter $owned script {row -} { expr {![is_matched $row]} }]
  grow written $state {
    if {[dict exists $written $child] && [dict exists $rows $parent] && ![is_matched $parent]} {
      dict set written $parent 1
    }
  }
  foreach row [dict keys $written] {
    if {![dict exists $owned $row] && [is_kept_out $state $row]} { return refused }
  }
  foreach row [dict keys $written] {
    set copy [dict get $state $row]
    if {![dict exists $owned $row]} { dict unset copy found }
    foreach column {a b j} {
      dict set copy $column [lmap parent [dict get $copy $column] {
        if {[dict exists [call_has map] $parent]} {
          dict get [call_has map] $parent
        } elseif {[dict exists $written $parent]} { copy_name $parent } else { set parent }
      }]
    }
    dict set target [copy_name $row] $copy
  }
  return $target
}

# The rows that a removal takes. A part stays while a row that stays has it as a part.
proc model_removed {state} {
  set shared {}
  for {set before -1} {$before != [dict size $shared]} {} {
    set before [dict size $shared]
    set rows [model_owned $state $shared]
    foreach {child name parent} [edges_of $state] {
      if {[link_has $name use] eq "parts" && ![dict exists $rows $child]} { dict set shared $parent 1 }
    }
  }
  return $rows
}

# The state after a removal, or "refused".
proc model_remove {state} {
  set rows [model_removed $state]
  set after [dict remove $state {*}[dict keys $rows]]
  foreach {child name parent} [edges_of $after] {
    if {![dict exists $rows $parent]} continue
    set default [table_of $parent].1/0
    switch [link_has $name action] {
      {SET NULL} { set default {} }
      {SET DEFAULT} { if {![dict exists $after $default]} { return refused } }
      default { return refused }
    }
    dict set after $child [string index $name end] $default
  }
  return $after
}

# Whether the NOT NULL links among ROWS make a cycle, which foreign_keys = ON may not allow.
proc has_required_cycle {state rows} {
  for {set before -1} {$before != [dict size $rows]} {} {
    set before [dict size $rows]
    set held {}
    foreach {child name parent} [edges_of $state] {
      if {[link_has $name required] && [dict exists $rows $child] && [dict exists $rows $parent]} {
        dict set held $parent 1
      }
    }
    set rows $held
  }
  expr {[dict size $rows] > 0}
}
