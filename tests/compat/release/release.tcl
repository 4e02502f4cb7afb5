# The release that `make test-release` has built, and the SQL examples that came with it.
source [file dirname [info script]]/../../support/harness.tcl
source [file dirname [info script]]/../../support/examples.tcl

set released_extension $release/build/copyext

# For each page and script: a list of its examples, each being code and output.
set released_examples {}
foreach path [lsort [glob $release/README.md $release/docs/*.md]] {
  set examples [page_examples $path]
  if {$examples ne ""} { dict set released_examples [file tail $path] $examples }
}
foreach path [lsort [glob $release/examples/*.sql]] {
  set output [read_text $release/tests/expected/[file rootname [file tail $path]].txt]
  dict set released_examples [file tail $path] [list [list [read_text $path] $output]]
}
