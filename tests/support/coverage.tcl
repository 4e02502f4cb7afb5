# Adds up gcov's counts for ext/, a row a file, and writes each annotated source to BUILD/gcov.
# Usage: tclsh coverage.tcl BUILD LEAST_LINES LEAST_BRANCHES, the last two in percent.

lassign $argv build least_lines least_branches
file mkdir $build/gcov

proc percent {part whole} {
  expr {$whole ? 100.0 * $part / $whole : 100.0}
}

proc show {name lines_run lines branches_taken branches} {
  puts [format "%-34s %5.1f%% of %5d lines  %5.1f%% of %5d branches" $name \
    [percent $lines_run $lines] $lines [percent $branches_taken $branches] $branches]
}

# LISTING without the branches of its asserts, which no test may take.
proc without_assert_branches {listing} {
  set in_assert 0
  join [lmap line [split $listing \n] {
    if {[regexp {^ *[^ :]+: *\d+:(.*)} $line - code]} {
      set in_assert [expr {[regexp {^ *assert\(} $code] || ($in_assert && ![string match *\; $previous])}]
      set previous [regsub { */\*.*} $code ""]
    } elseif {$in_assert} continue
    set line
  }] \n
}

set totals {0 0 0 0}
foreach source [lsort [exec find ext -name *.c]] {
  set object $build/obj/[file rootname [string range $source 4 end]].o
  set listing [exec gcov --stdout --branch-probabilities --branch-counts $object 2>@1]
  # Inline functions of headers follow the source, and would be counted once for each includer.
  set start [string first "0:Source:$source" $listing]
  set end [string first "0:Source:" $listing $start+1]
  set listing [string range $listing $start [expr {$end < 0 ? "end" : $end}]]
  set listing [without_assert_branches $listing]
  set channel [open $build/gcov/[string map {/ _} $source].gcov w]
  puts $channel $listing
  close $channel

  set run [regexp -all -line {^ *\d+\*?: *\d+:} $listing]
  set counts [list $run [expr {$run + [regexp -all -line {^ *#####:} $listing]}] \
    [regexp -all -line {^branch +\d+ taken [1-9]} $listing] [regexp -all -line {^branch } $listing]]
  show $source {*}$counts
  set totals [lmap total $totals count $counts { expr {$total + $count} }]
}

show total {*}$totals
lassign $totals lines_run lines branches_taken branches
if {[percent $lines_run $lines] < $least_lines || [percent $branches_taken $branches] < $least_branches} {
  puts "too little: $least_lines% of lines and $least_branches% of branches are required"
  exit 1
}
