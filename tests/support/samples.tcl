# The sample databases, and a way to compare things in them by content. Source it after rows.tcl.
#
# A portrait is a sorted list with a digest for each row. The digest covers the row's values, less
# its integer key, and with each link replaced by the digest of the row that it leads to.
#
# A test describes the links that a schema lacks, each as {child.column parent ?condition? ?part?}.
# In the condition the child is `c` and the parent `p`. `part` says that the parent is the child's.

# Makes `db` a copy of a sample, or attaches one.
proc open_sample {name {as main}} {
  set path [scratch_file]
  file copy $::data/$name.sqlite $path
  file attributes $path -permissions u+w
  if {$as eq "main"} {
    db close
    connect db $path
  } else {
    sql "ATTACH \$path AS $as"
  }
  sql "PRAGMA $as.synchronous = OFF"
}

proc attach_new_file {as} {
  set path [scratch_file]
  sql "ATTACH \$path AS $as; PRAGMA $as.synchronous = OFF"
  return $path
}

proc user_tables {schema} {
  sql {SELECT name FROM pragma_table_list WHERE schema = $schema AND type IN ('table', 'virtual')
       AND name NOT GLOB 'sqlite_*' ORDER BY name}
}

# The rows of each table, keys included. AUTOINCREMENT counters and FTS storage never go back.
proc all_rows {{schema main}} {
  concat {*}[lmap table [user_tables $schema] { list $table [sql "SELECT * FROM $schema.\"$table\""] }]
}

# The number of rows in each table that has any.
proc row_counts {{schema main}} {
  concat {*}[lmap table [user_tables $schema] {
    set count [one "count(*) FROM $schema.\"$table\""]
    expr {$count ? [list $table $count] : [continue]}
  }]
}

# How many rows each table of main has gained or lost since row_counts gave BEFORE.
proc counts_since {before} {
  set now [row_counts]
  dict for {table count} $before { dict incr now $table -$count }
  lsort -stride 2 [dict filter $now script {table count} { expr {$count != 0} }]
}

proc declared_links {schema} {
  concat {*}[lmap table [user_tables $schema] {
    lmap {column parent} [sql {SELECT "from", "table" FROM pragma_foreign_key_list($table, $schema)}] {
      list $table.$column $parent
    }
  }]
}

# Sets `values` and `targets` for each row "table rowid", and lists in `brings` what each one brings.
proc read_graph {schema links ignored} {
  upvar values values targets targets brings brings
  foreach table [user_tables $schema] {
    set key($table) [sql {SELECT name FROM pragma_table_info($table, $schema) WHERE pk}]
    set is_number [one {count(*) = 1 AND min(type) LIKE 'integer' FROM pragma_table_info($table, $schema) WHERE pk}]
    db eval "SELECT rowid AS \"\$rowid\", * FROM $schema.\"$table\"" found {
      set row [list $table $found(\$rowid)]
      set values($row) {}
      foreach column [lrange $found(*) 1 end] {
        if {"$table.$column" in $ignored || ($is_number && $column in $key($table))} continue
        dict set values($row) $column $found($column)
      }
      lassign {} targets($row) brings($row)
    }
  }
  foreach link [concat [declared_links $schema] $links] {
    lassign $link name parent condition part
    lassign [split $name .] table column
    if {$condition eq ""} { set condition "c.\"$column\" = p.$key($parent)" }
    db eval "SELECT c.rowid AS c, p.rowid AS p FROM $schema.\"$table\" c JOIN $schema.\"$parent\" p ON $condition" {
      dict unset values([list $table $c]) $column
      lappend targets([list $table $c]) $column [list $parent $p]
      lappend brings([list $parent $p]) [list $table $c]
      if {$part ne ""} { lappend brings([list $table $c]) [list $parent $p] }
    }
  }
}

# The portrait of a whole database or, given a ROOT "table rowid", of that row and all that leads to
# it. A link within the thing then differs from one that leaves it. IGNORED columns do not count.
proc portrait {links {root {}} {ignored {}} {schema main}} {
  read_graph $schema $links $ignored
  set queue [expr {$root eq "" ? [array names values] : [list [list {*}$root]]}]
  for {set i 0} {$i < [llength $queue]} {incr i} {
    set row [lindex $queue $i]
    if {[info exists is_member($row)]} continue
    set is_member($row) 1
    lappend queue {*}$brings($row)
  }
  foreach row [array names values] {
    set digest($row) [zlib crc32 [encoding convertto utf-8 [list [info exists is_member($row)] $values($row)]]]
  }
  foreach round {1 2 3 4 5 6} {
    foreach row [array names values] {
      set next($row) [zlib crc32 [list $digest($row) [lmap {column target} $targets($row) {
        list $column $digest($target)
      }]]]
    }
    array set digest [array get next]
  }
  lsort [lmap row [array names is_member] { list [lindex $row 0] $digest($row) }]
}

# "same", or the tables in which two portraits differ.
proc compare_portraits {first second} {
  foreach row $first { incr surplus($row) }
  foreach row $second { incr surplus($row) -1 }
  set tables [lmap {row count} [array get surplus] { expr {$count ? [lindex $row 0] : [continue]} }]
  expr {$tables eq "" && $first ne "" ? "same" : [lsort -unique $tables]}
}
