# What every test file starts with. A file ends with `finish`.
#
#   check NAME SCRIPT RESULT      SCRIPT, run on a new in-memory database `db`, gives RESULT
#   check_error NAME SCRIPT GLOB  it fails, with a message that matches GLOB
#
# Options of tcltest's `test`, such as -constraints, may follow. `schema SQL` sets what each later
# test's database starts with. Tcl variables can stand in SQL, as in: one {pool_get($elf, 'hp')}

package require Tcl 8.6
package require tcltest 2.5
package require sqlite3
namespace import ::tcltest::test ::tcltest::testConstraint
::tcltest::configure -verbose {body error skip}
encoding system utf-8

proc setting {name default} {
  expr {[info exists ::env($name)] ? $::env($name) : $default}
}

set project [file normalize [file dirname [info script]]/../..]
set extension [setting COPYEXT $project/build/debug/copyext]
set shell [setting SQLITE3 sqlite3]
set data [setting COPYEXT_DATA [file normalize $project/../shared/data]]
set release [setting COPYEXT_RELEASE $project/build/release]
set scratch [exec mktemp -d]
set schema ""
testConstraint realData [file exists $data/chinook.sqlite]

proc read_text {path} {
  set channel [open $path]
  try { return [read $channel] } finally { close $channel }
}

# Opens a connection with the extension loaded. It is defensive, as careful applications are.
proc connect {name {path :memory:} args} {
  connect_with $::extension $name $path {*}$args
}

proc connect_with {library name path args} {
  sqlite3 $name $path {*}$args
  $name config defensive 1
  $name config trusted_schema 1
  $name enable_load_extension 1
  $name eval {SELECT load_extension($library)}
  $name nullvalue NULL
  return $name
}

# The path of a file that does not exist yet.
proc scratch_file {{suffix .db}} {
  return $::scratch/file[incr ::scratch_files]$suffix
}

# Makes `db` a new database file with the current schema, and returns its path.
proc use_file {} {
  set path [scratch_file]
  db close
  connect db $path
  db eval {PRAGMA synchronous = OFF}
  db eval $::schema
  return $path
}

proc schema {sql} {
  set ::schema $sql
}

# The values of all the rows of SQL, as one flat list.
proc sql {sql {connection db}} {
  uplevel 1 [list $connection eval $sql]
}

# The value of one SQL expression.
proc one {expression {connection db}} {
  lindex [uplevel 1 [list $connection eval "SELECT $expression"]] 0
}

# The message with which SQL fails. Not failing is itself an error.
proc error_of {sql {connection db}} {
  if {[catch { uplevel 1 [list $connection eval $sql] } message]} { return $message }
  error "no error from: $sql"
}

# The steps of SQLite's machine that SCRIPT takes, nested statements included, STRIDE at a time.
proc steps {script {stride 1}} {
  set ::steps_taken 0
  db progress $stride "incr ::steps_taken $stride; list 0"
  try { uplevel 1 $script } finally { db progress 0 {} }
  return $::steps_taken
}

# Everything that a database holds, to compare before and after a call that must change nothing.
proc contents {{connection db} {schema main}} {
  set all [$connection eval "SELECT name, sql FROM \"$schema\".sqlite_schema ORDER BY name"]
  set tables "SELECT format('\"%w\"', name) FROM \"$schema\".sqlite_schema
              WHERE type = 'table' AND rootpage > 0 ORDER BY name"
  foreach table [$connection eval $tables] {
    lappend all $table [$connection eval "SELECT * FROM \"$schema\".$table"]
  }
  return $all
}

# What the sqlite3 shell prints for INPUT, errors included. PREFIX is shell code to run before it.
proc run_shell {input {path :memory:} {prefix :}} {
  set command [list sh -c "$prefix; exec \"\$@\"" sh $::shell -cmd ".load $::extension" $path]
  catch { exec {*}$command << $input 2>@1 } output
  return [regsub {\n?child process exited abnormally$} $output ""]
}

# Loads a dump of the file SOURCE into the file TARGET. Some shells start in defensive mode.
proc reload_dump {source target} {
  run_shell ".dbconfig defensive off\n[run_shell .dump $source]" $target
}

# The powers of ten between which a REAL passes through JSON exactly: see docs/reference/limits.md.
proc exact_exponents {} {
  if {![package vsatisfies [sqlite3 -version] 3.45-]} { return {-280 307} }
  expr {[package vsatisfies [sqlite3 -version] 3.47-3.52] ? {-80 100} : {-310 307}}
}

# Whether a library or an object file was built with asserts on.
proc has_asserts {binary} {
  expr {[string first __assert_fail [exec readelf --wide --syms $binary]] >= 0}
}

# A check that uses no connection and starts no program has tested nothing, and fails.
proc note_work {args} {
  set ::worked 1
}
trace add execution sqlite3 enter note_work
trace add execution exec enter note_work

proc begin_test {} {
  connect db
  db eval $::schema
  trace add execution db enter note_first_use
  set ::worked 0
}

proc note_first_use {args} {
  trace remove execution db enter note_first_use
  note_work
}

proc end_test {} {
  set worked $::worked
  foreach connection {db db2 db3} {
    if {[info commands $connection] ne ""} { $connection close }
  }
  if {!$worked} { error "this check ran no SQL" }
}

proc run_test {name script args} {
  uplevel #0 [list test $name "" -setup begin_test -body $script -cleanup end_test {*}$args]
}

# RESULT is compared as a list, so that its layout is free.
proc check {name script result args} {
  run_test $name $script -match list -result $result {*}$args
}

proc check_error {name script pattern args} {
  run_test $name $script -returnCodes error -match glob -result $pattern {*}$args
}

proc lists_match {expected actual} {
  if {$expected eq $actual} { return 1 }
  if {![string is list $expected] || ![string is list $actual]} { return 0 }
  expr {[list {*}$expected] eq [list {*}$actual]}
}
::tcltest::customMatch list lists_match

proc finish {} {
  file delete -force $::scratch
  ::tcltest::cleanupTests
}

if {[info exists env(COPYEXT_TRIES)] && [regexp {/tests/(api|pool|rows)/} [file normalize $argv0]]} {
  source [file dirname [info script]]/every_statement.tcl
}
