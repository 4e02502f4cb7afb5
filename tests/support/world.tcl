# The database of world/world.sql and the operations of world/operations.sql, for tests that put
# every feature through one hardship. Source it after harness.tcl.

source [file dirname [info script]]/world_text.tcl
load [file dirname $extension]/fault_shim.so Fault
set long [info exists env(COPYEXT_LONG)]

# The names of the operations whose kind, read, refuse or write, is among KINDS.
proc operations_that {args} {
  lmap name [dict keys $::operations] {
    if {![regexp {^(read|refuse)-} $name - kind]} { set kind write }
    if {$kind ni $args} continue
    set name
  }
}

# Builds the world in a new file, after PRAGMAS, and sets a global variable for each named ref.
proc build_world {{pragmas ""}} {
  set path [scratch_file]
  connect builder $path
  builder eval "PRAGMA page_size = 1024; PRAGMA synchronous = OFF; $pragmas"
  builder transaction { builder eval [world_file world] }
  builder eval {SELECT name, ref FROM named} { set ::$name $ref }
  builder close
  return $path
}

# A copy of the database TEMPLATE, in place of the last one.
proc fresh_copy {template} {
  set path $::scratch/copy.db
  file delete $path $path-journal $path-wal $path-shm
  file copy $template $path
  return $path
}

proc set_scene {name} {
  foreach statement [lrange [dict get $::operations $name] 0 end-1] {
    uplevel #0 [list db eval $statement]
  }
}

# Runs the statement under test. Gives {ok ROWS} or {error MESSAGE}.
proc attempt {name} {
  set failed [catch { uplevel #0 [list db eval [lindex [dict get $::operations $name] end]] } result]
  list [expr {$failed ? "error" : "ok"}] $result
}

# What every attached database holds. Accesses lose their numbers, which even a failed call uses up.
proc state {} {
  lmap {- schema -} [db eval {PRAGMA database_list}] {
    if {$schema eq "temp"} continue
    set tables [contents db $schema]
    if {[dict exists $tables {"copyext_accesses"}]} {
      set accesses [db eval "SELECT ref, field, kind FROM $schema.copyext_accesses"]
      dict set tables {"copyext_accesses"} $accesses
    }
    set tables
  }
}

proc in_transaction {{connection db}} {
  if {[catch { $connection eval BEGIN }]} { return 1 }
  $connection eval COMMIT
  return 0
}

proc require {condition problem} {
  if {![uplevel 1 [list expr $condition]]} { error [uplevel 1 [list subst $problem]] }
}

proc require_sound {} {
  set verdict [one {copyext_check()}]
  require {$verdict eq "ok"} {copyext_check says: $verdict}
}
