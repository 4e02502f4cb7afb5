# The harness, and what tests of pools have in common. After each test, `db` must pass
# copyext_check(), so every test is also one of slots, free lists and holder counts.
source [file dirname [info script]]/harness.tcl

# Adds an object and returns its ref, as in: add npc name orc hp 10
proc add {pool args} {
  set words [lmap word [list $pool {*}$args] {
    expr {[regexp {^-?\d+$} $word] ? $word : "'[string map {' ''} $word]'"}
  }]
  one "pool_add([join $words ,])"
}

# The values of FIELDS in one object.
proc get {ref args} {
  set values [lmap field $args { one {pool_at($ref, $field)} }]
  expr {[llength $args] == 1 ? [lindex $values 0] : $values}
}

proc refs {args} { return "\[[join $args ,]\]" }
proc alive {args} { lmap ref $args { one {pool_alive($ref)} } }
proc holders {args} { lmap ref $args { one {pool_holders($ref)} } }
proc count {pool} { one "count(*) FROM $pool" }

# The items of a list field.
proc items {ref field} { sql {SELECT value FROM json_each(pool_at($ref, $field))} }

# TEXT with the name of each of VARIABLES in place of the ref that it holds.
proc named {variables text} {
  foreach name $variables { regsub -all "\\m[uplevel 1 [list set $name]]\\M" $text $name text }
  return $text
}

# The message with which SQL fails, having changed nothing.
proc refused {sql} {
  set before [contents]
  set message [uplevel 1 [list error_of $sql]]
  if {[contents] ne $before} { error "the database changed, though: $message" }
  return $message
}

# A test for each NAME SQL GLOB in CASES: after SETUP, SQL is refused with such a message.
proc check_refusals {setup cases} {
  foreach {name sql pattern} $cases {
    run_test $name "$setup\n[list refused $sql]" -match glob -result $pattern
  }
}

rename end_test close_connections
proc end_test {} {
  try {
    set verdict [one {copyext_check()}]
    if {$verdict ne "ok"} { error "copyext_check: $verdict" }
  } finally {
    close_connections
  }
}
