# Fault sweeps: run an operation again and again, each time with a fault at another of its events of
# some kind. Source it after harness.tcl.
#
# A plan is a dict:
#   fault     a kind of fault_shim.c
#   lasting   whether the later events fail too
#   within    whether the operation runs inside a transaction that has already written something
#   template  the database to start from
#   warm_up   SQL that runs first on each connection
#   codes     the result codes that the fault may come back as
#   by_place  whether each place in the code gets a fault too, beside the evenly spaced ones
#   reach     the least percentage of the operations that must meet a fault; 90 unless given

source [file dirname [info script]]/world.tcl
source [file dirname [info script]]/places.tcl

# Connects every pool, so that a sweep spends its time on the operation and not on the schema.
set connect_pools {
  PRAGMA temp_store = MEMORY;
  SELECT pool_alive(NULL) FROM node, cell, item, npc, boss, file, socket, var LIMIT 1
}

proc open_scene {name plan} {
  connect db [fresh_copy [dict get $plan template]]
  db eval "PRAGMA synchronous = OFF; [dict get $plan warm_up]"
  set has_begin [expr {"BEGIN;" in [dict get $::operations $name]}]
  set_scene $name
  if {[dict get $plan within] && !$has_begin} { db eval BEGIN }
  if {[in_transaction]} { db eval {INSERT INTO log(event) VALUES('earlier work')} }
}

# The state, once copyext_check has passed it. Most faults leave the very bytes that an earlier one
# left, and those need no second look.
proc sound_state {} {
  foreach {- schema -} [db eval {PRAGMA database_list}] {
    if {$schema eq "temp"} continue
    set image [db serialize $schema]
    lappend key [zlib crc32 $image] [zlib adler32 $image]
  }
  if {![info exists ::sound_states($key)]} {
    require_sound
    set ::sound_states($key) [state]
  }
  return $::sound_states($key)
}

# What the operation does when nothing goes wrong, and how many events it has.
proc rehearse {name plan} {
  array unset ::sound_states
  open_scene $name $plan
  set known [dict create before [state] within [in_transaction]]
  if {[dict get $known within]} { db eval ROLLBACK }
  dict set known committed [state]
  db close

  open_scene $name $plan
  set pages [db eval {PRAGMA page_count}]
  fault_arm db [dict get $plan fault] 0 0
  set run { dict set known result [attempt $name] }
  if {[dict exists $plan by_place]} { dict set known paths [call_paths $::extension.so $run] } else $run
  dict set known events [fault_disarm db]
  dict set known refusal [db errorcode]
  dict set known growth [expr {[db eval {PRAGMA page_count}] - $pages}]
  dict set known after [sound_state]
  db close
  return $known
}

# Judges what a fault left behind, and then has the same connection finish the job.
proc judge {name plan known outcome code} {
  dict with known {}
  set now [sound_state]
  # If SQLite fails to undo a refused CREATE, it ends the transaction and gives only the refusal.
  set ended [expr {$within && ![in_transaction]}]
  if {$outcome eq $result && !($ended && $name eq "refuse-declaration")} {
    require {$now eq $after} {it reported no fault, but the database differs}
    return
  }
  # copyext_check lists a query that it cannot run among its findings.
  set listed [expr {[string match read-check* $name] && [string match "ok *not authorized to use function*" $outcome]}]
  require {$listed || [lindex $outcome 0] eq "error"} {it gave the wrong result: $outcome}
  # ALTER TABLE turns whatever stops it from reading the schema into SQLITE_ERROR.
  if {!$listed && ![string match "*error in *: *" $outcome]} {
    set is_told_of_end [expr {$ended && [string match "*abort due to ROLLBACK*" $outcome]}]
    require {$code in [dict get $plan codes] || $code == $refusal || $is_told_of_end} {code $code: $outcome}
  }
  require {$within || ![in_transaction]} {it left a transaction open}
  # SQLite gives UPDATE ... FROM no journal, so inside a transaction its earlier rows stay changed.
  set keeps_rows [expr {$within && $name eq "reparent-by-update-from"}]
  if {$ended} {
    require {$now eq $committed || $now eq $after} {the transaction ended half done}
  } elseif {$now eq $before || $keeps_rows} {
    set again [attempt $name]
    require {$again eq $result} {a second try gave $again}
    require {[sound_state] eq $after} {a second try left the database different}
  } else {
    require {$now eq $after} {the database is neither as before nor as after: $outcome}
  }
}

# About SAMPLES of 1 to COUNT, from a start that SALT picks. A long run takes more, or all.
proc fault_points {count samples salt} {
  if {$::long} { set samples [expr {$::env(COPYEXT_LONG) eq "every" ? $count + 1 : 16 * $samples}] }
  set stride [expr {max(1, $count / $samples)}]
  set points {}
  for {set n [expr {1 + [zlib crc32 $salt] % $stride}]} {$n <= $count} {incr n $stride} {
    lappend points $n
  }
  return $points
}

proc salt_of {name plan} {
  list $name [dict remove $plan template]
}

# Runs BODY at each of POINTS, and gives the first three problems.
proc at_each_point {points variable body} {
  upvar 1 $variable n
  set problems {}
  foreach n $points {
    incr ::faults
    set memory [memory_used]
    if {![catch { uplevel 1 $body } problem]} {
      if {[memory_used] == $memory} continue
      set problem "[expr {[memory_used] - $memory}] bytes leaked"
    }
    if {[llength [lappend problems "at $n: $problem"]] == 3} break
  }
  return [join $problems \n]
}

# The same, at the fault points among COUNT events.
proc each_fault {name plan count samples variable body} {
  tailcall at_each_point [fault_points $count $samples [salt_of $name $plan]] $variable $body
}

# Fails the Nth event, judges the outcome, and says whether the operation noticed.
proc strike {name plan known n} {
  open_scene $name $plan
  try {
    fault_arm db [dict get $plan fault] $n [dict get $plan lasting]
    set outcome [attempt $name]
    fault_disarm db
    judge $name $plan $known $outcome [db errorcode]
  } finally {
    db close
  }
  expr {$outcome ne [dict get $known result]}
}

# Fails one event of each call path. A quick run takes only the paths that have an untried call.
proc sweep_places {name plan known} {
  set fault [dict get $plan fault]
  set paths [event_of_each_path [dict get $known paths] [salt_of $name $plan]]
  at_each_point [dict keys $paths] n {
    set path [dict get $paths $n]
    if {$::long || [has_untried_call $fault $path]} { note_try $fault $path [strike $name $plan $known $n] }
  }
}

proc sweep_events {name plan samples} {
  set known [rehearse $name $plan]
  set problems [each_fault $name $plan [dict get $known events] $samples n { strike $name $plan $known $n }]
  if {$problems ne "" || ![dict exists $plan by_place]} { return $problems }
  sweep_places $name $plan $known
}

# The first and the last SAMPLES events, where an operation opens and closes its transaction.
proc sweep_ends {name plan samples} {
  set known [rehearse $name $plan]
  set events [dict get $known events]
  each_fault $name $plan [expr {2 * $samples}] [expr {2 * $samples}] n {
    strike $name $plan $known [expr {$n <= $samples ? $n : $events + $samples + 1 - $n}]
  }
}

# Sweeps one operation, and says whether it had an event to fail. If it had none, as a read has no
# write, there is nothing to test.
proc sweep_as_test {title sweep name plan samples} {
  if {![string match [::tcltest::configure -match] $title]} { return 1 }
  set faults $::faults
  catch { $sweep $name $plan $samples } problems
  if {$::faults == $faults && $problems eq ""} { return 0 }
  test $title "" -body { set problems } -result ""
  return 1
}

# A test for each of the operations NAMES under each of VARIANTS, which are labels and changes to
# PLAN. A quick run gives each operation one variant: the next in turn under which it meets a fault.
proc sweep_all {names plan variants samples {sweep sweep_events}} {
  set labels [dict keys $variants]
  set fault [dict get $plan fault]
  set title $fault-[lindex $labels 0]
  set ::faults 0
  set unreached {}
  foreach name $names {
    set labels [list {*}[lrange $labels 1 end] [lindex $labels 0]]
    set reached 0
    foreach label $labels {
      set variant [dict merge $plan [dict get $variants $label]]
      incr reached [sweep_as_test $fault-$label-$name $sweep $name $variant $samples]
      if {$reached && !$::long} break
    }
    if {!$reached} { lappend unreached $name }
  }
  if {$::long} { puts "$title and so on: $::faults faults" }
  set reach [dict get [dict merge {reach 90} $plan] reach]
  test $title-reaches-the-operations "" -body {
    set percent [expr {100 - 100.0 * [llength $unreached] / [llength $names]}]
    if {$percent < $reach} { set unreached }
  } -result ""
}

set each_way {
  once            {lasting 0 within 0}
  lasting-within  {lasting 1 within 1}
  once-within     {lasting 0 within 1}
  lasting         {lasting 1 within 0}
}
