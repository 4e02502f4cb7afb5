# Gives faults to the statements of ordinary tests, for `make test-statements`. harness.tcl sources it.
#
# Before a test runs a statement on `db`, a forked process runs it too, and finds the calls that no
# fault has failed yet. Further processes each fail one of those, and judge what is left. The test
# itself goes on undisturbed. A fork copies no file, so this is only for databases in memory.
#
# COPYEXT_TRIES names a file through which all the test files of a run share their tries.

source [file dirname [info script]]/places.tcl
load [file dirname $extension]/fault_shim.so Fault

namespace eval every_statement {
  variable codes {allocation 7 interrupt 9}
  variable most_events 50000
  variable connections {}
  variable problems {}
  variable faults 0
  variable shared [open $::env(COPYEXT_TRIES) {RDWR CREAT APPEND}]
  variable shared_read 0
  fconfigure $shared -buffering line

  proc read_shared_tries {} {
    variable shared
    variable shared_read
    seek $shared $shared_read
    while {[gets $shared try] > 0} { note_try {*}$try }
    set shared_read [tell $shared]
  }

  # What SCRIPT gives in a forked process. Only `exit` there saves the counts of `make coverage`.
  proc in_fork {script {ending {}}} {
    set path [answer_path]
    uplevel 1 [list in_child "[list ::every_statement::save $path] \[$script\]; $ending"]
    read_text $path
  }

  proc answer_path {} { return $::env(COPYEXT_TRIES).[pid] }

  proc save {path text} {
    set channel [open $path w]
    puts -nonewline $channel $text
    close $channel
  }

  proc is_alone_in_memory {} {
    variable connections
    foreach name [dict keys $connections] {
      if {$name ne "db" && [info commands ::$name] ne ""} { return 0 }
    }
    if {[catch { db eval {PRAGMA database_list} } databases]} { return 0 }
    foreach {- - path} $databases { if {$path ne ""} { return 0 } }
    return 1
  }

  # Runs SQL at the LEVEL of the test's call, with the Nth event failing.
  proc run {level sql fault n lasting} {
    fault_arm db $fault $n $lasting
    set failed [catch { uplevel #$level [list db eval $sql] } result]
    dict create events [fault_disarm db] failed $failed result $result code [db errorcode]
  }

  # What the database is like. This closes it, to see how much memory stays in use.
  proc inspect {} {
    set began [expr {![catch { db eval BEGIN }]}]
    catch { lmap {- name -} [db eval {PRAGMA database_list}] { if {$name eq "temp"} continue; contents db $name } } state
    catch { one {copyext_check()} } verdict
    db close
    dict create state [zlib crc32 [encoding convertto utf-8 $state]] verdict $verdict \
      within [expr {!$began}] memory [memory_used]
  }

  # The run without a fault, with the events to fail; or nothing, if there are none.
  proc rehearse {level sql fault} {
    variable most_events
    set paths [call_paths $::extension.so { set usual [run $level $sql $fault $most_events 1] }]
    set points [dict filter [event_of_each_path $paths $sql] script {n path} { has_untried_call $fault $path }]
    if {$points eq "" || [dict get $usual events] >= $most_events} return
    dict merge $usual [inspect] [list points $points]
  }

  # Whether SQL is one call of one function, which must do all its work or none.
  proc is_single_call {sql} {
    regexp {^\s*SELECT \w+\([^()]*\)\s*$} [regsub -all {'[^']*'} $sql ""]
  }

  proc problem_of {sql fault before usual now} {
    variable codes
    dict with now {}
    set is_usual [expr {$failed == [dict get $usual failed] && $result eq [dict get $usual result]}]
    if {$memory != [dict get $usual memory]} { return "[expr {$memory - [dict get $usual memory]}] bytes leaked" }
    if {!$is_usual && !$failed} { return "it gave the wrong result: $result" }
    # ALTER TABLE turns whatever stops it from reading the schema into SQLITE_ERROR.
    if {!$is_usual && $code != [dict get $codes $fault] && ![string match "*error in *: *" $result] &&
        !([dict get $usual failed] && $code == [dict get $usual code])} {
      return "code $code: $result"
    }
    if {$verdict ni [list ok [dict get $before verdict] [dict get $usual verdict]]} { return "copyext_check says: $verdict" }
    set was_rolled_back [expr {[dict get $before within] && !$within}]
    if {$was_rolled_back || !($is_usual || [is_single_call $sql]) || $state == [dict get $usual state]} return
    if {$is_usual && !$failed || $state != [dict get $before state]} { return "the database differs after: $result" }
  }

  proc sweep {level sql fault} {
    variable shared
    set usual [in_fork { rehearse $level $sql $fault }]
    if {$usual eq ""} return
    set before [in_fork inspect]
    dict for {n path} [dict get $usual points] {
      if {![has_untried_call $fault $path]} continue
      incr ::every_statement::faults
      set now [in_fork { dict merge [run $level $sql $fault $n 0] [inspect] } exit]
      puts $shared [list $fault $path [expr {[dict get $now result] ne [dict get $usual result]}]]
      read_shared_tries
      set problem [problem_of $sql $fault $before $usual $now]
      if {$problem ne ""} { error "$fault $n: $problem" }
    }
  }

  proc before_use {command -} {
    variable runs
    variable codes
    lassign $command - method sql
    if {$method ne "eval" || [llength $command] != 3 || [incr runs($sql)] > 3} return
    if {[regexp -nocase {\mATTACH\M|VACUUM|load_extension} $sql] || ![in_fork is_alone_in_memory]} return
    read_shared_tries
    foreach fault [dict keys $codes] {
      if {[catch { sweep [expr {[info level] - 1}] $sql $fault } problem]} {
        lappend ::every_statement::problems "$::every_statement::test: $sql\n  $problem"
      }
    }
  }

  trace add execution ::sqlite3 enter {apply {{command -} {
    dict set ::every_statement::connections [lindex $command 1] {}
  }}}
  trace add execution ::connect_with leave {apply {{command code name -} {
    if {$code == 0 && $name eq "db"} { trace add execution ::db enter ::every_statement::before_use }
  }}}
  trace add execution ::run_test enter {apply {{command -} {
    set ::every_statement::test [lindex $command 1]
    array unset ::every_statement::runs
  }}}
  trace add execution ::finish enter {apply {args {
    file delete [::every_statement::answer_path]
    if {$::every_statement::faults == 0} return
    puts "$::every_statement::faults faults"
    test every-statement "" -body { join $::every_statement::problems \n } -result ""
  }}}
  variable test ""
}
