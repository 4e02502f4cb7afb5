# Counts the instructions of each workload with two builds, and fails if the second takes too many.
# Usage: tclsh compare.tcl WORKLOADS_PROGRAM SOURCES RELEASED_EXTENSION EXTENSION

lassign $argv program sources released today
set most 1.03
set scratch [exec mktemp -d]

proc start {label extension} {
  open [list | valgrind --quiet --tool=callgrind --instr-atstart=no \
    --callgrind-out-file=$::scratch/$label $::program $extension $::sources $::scratch 2>@ stderr]
}

# For each workload: its name, its checksum and its instructions for one unit of work.
proc collect {label channel} {
  set lines [split [string trim [read $channel]] \n]
  close $channel
  lmap line $lines {
    lassign [split $line \t] name units checksum
    set total [exec sed -n {s/^totals: //p} $::scratch/$label.[incr dump]]
    list $name $checksum [expr {double($total) / $units}]
  }
}

try {
  set channels [list [start released $released] [start today $today]]
  lassign [lmap label {released today} channel $channels { collect $label $channel }] before after
} finally {
  file delete -force $scratch
}

puts "Instructions for one call, or for one object or row of a large one:\n"
puts [format "%-38s %9s %9s %6s" "" release today ratio]
set over 0
foreach was $before is $after {
  lassign $was name checksum old
  lassign $is - todays_checksum new
  if {$checksum != $todays_checksum} { error "$name: the two builds give different results" }
  set is_over [expr {$new > $most * $old}]
  incr over $is_over
  puts [format "%-38s %9.0f %9.0f %6.3f%s" $name $old $new [expr {$new / $old}] \
    [expr {$is_over ? "  over" : ""}]]
}
puts "\n$over of [llength $before] are over $most"
exit [expr {$over > 0}]
