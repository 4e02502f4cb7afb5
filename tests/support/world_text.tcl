# Reads the files of world/. Source it after harness.tcl.

proc world_file {name} {
  set channel [open $::project/tests/support/world/$name.sql]
  try { return [read $channel] } finally { close $channel }
}

# A name for each operation, and its statements.
set operations {}
foreach {- name text} [regexp -all -inline {\n\n-- (\S+)\n((?:[^\n]|\n[^\n])+)} [world_file operations]] {
  dict set operations $name [regexp -all -inline {\S(?:[^;]|;[^\n])*;} $text]
}
