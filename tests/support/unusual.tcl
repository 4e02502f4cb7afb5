# Runs the world's operations in unusual circumstances, and compares each with its usual outcome.
source [file dirname [info script]]/harness.tcl
source [file dirname [info script]]/world.tcl

set world [build_world]

# What a user can see of the pools and tables, whatever the file's layout.
proc view {} {
  sql {PRAGMA reverse_unordered_selects = OFF}
  set tables {SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
              AND name NOT GLOB 'copyext_*' AND name NOT GLOB '*_pool*' ORDER BY name}
  lmap table [sql $tables] {
    catch { sql "SELECT * FROM $table" } rows
    list $table $rows
  }
}

# The outcome of NAME on a copy of PATH after the Tcl script SETUP, and what it leaves.
proc perform {name path {setup ""}} {
  connect db [fresh_copy $path]
  try {
    sql {PRAGMA synchronous = OFF}
    eval $setup
    set_scene $name
    list [attempt $name] [view]
  } finally {
    db close
  }
}

foreach name [dict keys $operations] { dict set usual $name [perform $name $world] }

# Those among NAMES that behave otherwise than usual.
proc unusual {path {setup ""} {names ""}} {
  lmap name [expr {$names eq "" ? [dict keys $::operations] : $names}] {
    set found [perform $name $path $setup]
    if {$found eq [dict get $::usual $name]} continue
    list $name [lindex $found 0]
  }
}
