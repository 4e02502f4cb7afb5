# Fails allocations in the statements of the ordinary tests, for `make test-statements`. harness.tcl
# sources it.
#
# Before a test runs a statement on `db`, a forked process runs it too, and finds the calls that no
# fault has failed yet. Further processes each fail one of those, and what they leave is judged. The
# test itself goes on undisturbed. A fork copies no file, so this is only for databases in memory.
# A test file that sets `without_faults` is left alone.

source [file dirname [info script]]/places.tcl
load [file dirname $extension]/fault_shim.so Fault

namespace eval every_statement {
  variable most_events 20000
  variable most_runs 3 ;# of the statements in one test that differ only in their numbers
  # Statements that reach files, and those of `contents`.
  variable left_out {\mATTACH\M|VACUUM|load_extension|sqlite_schema|^SELECT \* FROM "}
  variable answer_path $::env(COPYEXT_TRIES).[pid]
  variable test_name ""
  variable depth 0 ;# of the uses of `db`: one that is inside another cannot close it
  variable problems {}
  variable faults 0

  proc has_open_files {} {
    foreach link [glob /proc/self/fd/*] {
      if {![catch { file readlink $link } path] && [regexp "^$::scratch/|/etilqs_" $path]} { return 1 }
    }
    return 0
  }

  proc answer {text} {
    set channel [open $::every_statement::answer_path w]
    puts -nonewline $channel $text
    close $channel
  }

  # What SCRIPT gives in a forked process. An ENDING of `exit` saves its counts for `make coverage`.
  proc in_fork {script {ending {}}} {
    uplevel 1 [list in_child "answer \[$script\]; $ending"]
    read_text $::every_statement::answer_path
  }

  # Runs SQL at the LEVEL of the test's call, with the Nth allocation failing.
  proc run {level sql n lasting} {
    fault_arm db allocation $n $lasting
    set failed [catch { uplevel #$level [list db eval $sql] } result]
    dict create events [fault_disarm db] outcome [list $failed $result] code [db errorcode]
  }

  proc all_contents {} {
    lmap {- name -} [db eval {PRAGMA database_list}] { expr {$name eq "temp" ? [continue] : [contents db $name]} }
  }

  # What the database is like. This closes it, to see how much memory stays in use.
  proc inspect {} {
    set within [catch { db eval {BEGIN; COMMIT} }]
    catch all_contents state
    catch { one {copyext_check()} } verdict
    db close
    dict create state [zlib crc32 [encoding convertto utf-8 $state]] verdict $verdict within $within \
      memory [memory_used]
  }

  # The run without a fault, with the allocations to fail; or nothing, if there are none.
  proc rehearse {level sql} {
    variable most_events
    set paths [call_paths $::extension.so { set usual [run $level $sql $most_events 1] }]
    set points [dict filter [event_of_each_path $paths $sql] script {n path} { has_untried_call allocation $path }]
    if {$points eq "" || [dict get $usual events] >= $most_events} return
    dict merge $usual [inspect] [list points $points]
  }

  # Whether SQL is one call of one function, which must do all its work or none.
  proc is_single_call {sql} {
    regexp {^\s*SELECT \w+\([^()]*\)\s*$} [regsub -all {'[^']*'} $sql ""]
  }

  # With no memory for its message, an error keeps its code, and a finding of copyext_check stays one.
  proc is_fit_outcome {sql usual now} {
    lassign [dict get $now outcome] failed result
    if {[dict get $now outcome] eq [dict get $usual outcome]} { return 1 }
    if {!$failed} { return [expr {[string match *copyext_check* $sql] && "ok" ni [list $result [dict get $usual verdict]]}] }
    # ALTER TABLE turns whatever stops it from reading the schema into SQLITE_ERROR.
    expr {[dict get $now code] in [list 7 [dict get $usual code]] || [string match "*error in *: *" $result]}
  }

  proc judge {sql before usual now} {
    dict with now {}
    if {$memory != [dict get $usual memory]} { error "[expr {$memory - [dict get $usual memory]}] bytes leaked" }
    if {![is_fit_outcome $sql $usual $now]} { error "code $code: $outcome" }
    if {$verdict ni [list ok [dict get $before verdict] [dict get $usual verdict]]} {
      error "copyext_check says: $verdict"
    }
    if {$state == [dict get $usual state] || [dict get $before within] && !$within} return
    if {![lindex $outcome 0]} { error "it reported no fault, but the database differs" }
    if {[is_single_call $sql] && $state != [dict get $before state]} { error "it left changes: $outcome" }
  }

  proc sweep {level sql} {
    set usual [in_fork { rehearse $level $sql }]
    if {$usual eq ""} return
    set before [in_fork inspect]
    dict for {n path} [dict get $usual points] {
      if {![has_untried_call allocation $path]} continue
      incr ::every_statement::faults
      set now [in_fork { dict merge [run $level $sql $n 0] [inspect] } exit]
      note_try allocation $path [expr {[dict get $now outcome] ne [dict get $usual outcome]}]
      try { judge $sql $before $usual $now } on error problem { error "at $n: $problem" }
    }
  }

  proc before_use {command -} {
    namespace upvar ::every_statement runs runs most_runs most_runs left_out left_out
    lassign $command - method sql
    if {[incr ::every_statement::depth] > 1 || [info exists ::without_faults]} return
    if {$method ne "eval" || [llength $command] != 3 || [regexp -nocase $left_out $sql]} return
    if {[incr runs([regsub -all {\d+} $sql 0])] > $most_runs || [has_open_files]} return
    count_shared_tries
    if {[catch { sweep [expr {[info level] - 1}] $sql } problem]} {
      lappend ::every_statement::problems "$::every_statement::test_name: $sql\n  $problem"
    }
  }

  proc after_use {args} {
    incr ::every_statement::depth -1
  }

  proc after_connect {command code name -} {
    if {$code != 0 || $name ne "db"} return
    set ::every_statement::depth 0
    trace add execution ::db enter ::every_statement::before_use
    trace add execution ::db leave ::every_statement::after_use
  }

  proc before_test {command -} {
    set ::every_statement::test_name [lindex $command 1]
    array unset ::every_statement::runs
  }

  proc before_finish {args} {
    file delete $::every_statement::answer_path
    if {$::every_statement::faults == 0 && $::every_statement::problems eq ""} return
    puts "$::every_statement::faults faults"
    test every-statement "" -body { join $::every_statement::problems \n } -result ""
  }

  trace add execution ::connect_with leave ::every_statement::after_connect
  trace add execution ::run_test enter ::every_statement::before_test
  trace add execution ::finish enter ::every_statement::before_finish
}
