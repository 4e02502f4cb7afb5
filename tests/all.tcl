# Runs each *.test file in a process of its own, a few at a time, and adds up the results.
# Usage: tclsh all.tcl JOBS [PATTERN...]
#
# A pattern picks a folder (rows, pool/copy) or a file (hooks, faults/disk, deep_*). With none, every
# file runs. But the folders in `apart` need more than the extension, so a pattern must name them.
# A pattern that starts with `-` leaves its files out.

set patterns [lassign $argv jobs]
set here [file dirname [file normalize [info script]]]

set apart {packages ports compat/release}

proc is_picked {file pattern} {
  set folder [file dirname $file]
  if {$folder in $::apart && ![string match $folder* $pattern]} { return 0 }
  foreach form [list $pattern/* $pattern.test */$pattern.test] {
    if {[string match $form $file]} { return 1 }
  }
  return 0
}

set files [glob -tails -directory $here */*.test */*/*.test]
if {[lsearch -not $patterns -*] < 0} { lappend patterns * }
set unwanted {}
foreach pattern $patterns {
  set name [string trimleft $pattern -]
  set picked [lmap file $files { expr {[is_picked $file $name] ? $file : [continue]} }]
  if {$picked eq ""} { error "no test file matches: $pattern" }
  lappend [expr {$name eq $pattern ? "waiting" : "unwanted"}] {*}$picked
}
set waiting [lmap file [lsort -unique $waiting] { expr {$file in $unwanted ? [continue] : $file} }]
array set total {passed 0 failed 0 skipped 0}
set running 0

# Seconds after which a file counts as hung. A long run has no end set.
set patience [expr {[info exists env(COPYEXT_LONG)] || [info exists env(COPYEXT_TRIES)] ? 0 : 400}]
if {[array get env COPYEXT_SQLITE] eq "COPYEXT_SQLITE debug"} { set patience [expr {5 * $patience}] }

proc start {file} {
  set channel [open [list | timeout $::patience [info nameofexecutable] $::here/$file 2>@1]]
  fconfigure $channel -blocking 0
  set ::output($channel) ""
  fileevent $channel readable [list collect $channel $file [clock milliseconds]]
  incr ::running
}

# A file that crashes, or that runs no test at all, counts as one more failure.
proc collect {channel file started} {
  append ::output($channel) [read $channel]
  if {![eof $channel]} return
  fconfigure $channel -blocking 1
  set crashed [catch { close $channel } why]
  set text $::output($channel)
  set summary {[^\n]*\tTotal\t(\d+)\tPassed\t(\d+)\tSkipped\t(\d+)\tFailed\t(\d+)\n}
  if {![regexp $summary $text line ran passed skipped failed] || $ran == 0} {
    lassign {0 0 0 1} passed skipped failed crashed
    append why " (no tests ran to the end)"
  }
  if {$crashed} { incr failed }
  foreach key {passed skipped failed} { incr ::total($key) [set $key] }
  set seconds [expr {([clock milliseconds] - $started) / 1000.0}]
  puts [format "%-36s %4d ok %s%.1fs" $file $passed \
    [expr {$failed ? "FAILED $failed " : ""}] $seconds]
  regsub -all -line {^\+{4} (.*) SKIPPED: } $text "skipped $file \\1, for want of " text
  regsub {Number of tests skipped for each constraint:\n(\t[^\n]*\n)*} $text "" text
  puts -nonewline [regsub $summary $text ""]
  if {$crashed} { puts $why }
  incr ::running -1
}

while {[llength $waiting] || $running} {
  while {[llength $waiting] && $running < $jobs} {
    set waiting [lassign $waiting file]
    start $file
  }
  vwait running
}

set line "$total(passed) passed, $total(failed) failed"
if {$total(skipped)} { puts "$total(skipped) skipped" }
puts $line
exit [expr {$total(failed) > 0}]
