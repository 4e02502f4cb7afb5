# Picks faults by the place in the code that they fail: see call_paths.h. `tries` counts, for each kind
# of fault and each call, how often it has been tried. If COPYEXT_TRIES names a file, all the test files
# of a run share their tries through it.

# SQLite gets over some failed allocations, so a call is tried again unless the fault was noticed.
set most_tries 3

# One event of each of PATHS, which SALT picks, as a dict from the event to its path.
proc event_of_each_path {paths salt} {
  set pick [zlib crc32 $salt]
  set picked {}
  dict for {path events} $paths { lappend picked [lindex $events [expr {$pick % [llength $events]}]] $path }
  lsort -integer -stride 2 $picked
}

proc has_untried_call {fault path} {
  foreach call $path {
    if {[incr ::tries($fault,$call) 0] < $::most_tries} { return 1 }
  }
  return 0
}

proc count_try {fault path was_noticed} {
  foreach call $path { incr ::tries($fault,$call) [expr {$was_noticed ? $::most_tries : 1}] }
}

proc note_try {args} {
  count_try {*}$args
  if {[info exists ::shared_tries]} { puts $::shared_tries [list [pid] {*}$args] }
}

# A try counts once, whichever file made it.
proc count_shared_tries {} {
  while {[gets $::unread_tries line] > 0} {
    set try [lassign $line process]
    if {$process != [pid]} { count_try {*}$try }
  }
}

if {[info exists env(COPYEXT_TRIES)] && ![info exists shared_tries]} {
  set shared_tries [open $env(COPYEXT_TRIES) a]
  fconfigure $shared_tries -buffering line
  set unread_tries [open $env(COPYEXT_TRIES)]
}
