# One of the processes of concurrency.test. Usage: tclsh racer.tcl PATH NUMBER ROUNDS
#
# Prints the refs that it was issued for good, those that it removed, and how often it met a lock.
lassign $argv path number rounds
set argv {}
source [file dirname [info script]]/../support/harness.tcl
file delete $scratch
expr {srand($number)}
lassign {{} {} {} 0} issued mine removed locks

# Only SQLITE_BUSY is worth another try.
proc patiently {script} {
  while {[catch { uplevel 1 $script } result]} {
    if {[db errorcode] != 5} { error "code [db errorcode]: $result" }
    catch { db eval ROLLBACK }
    incr ::locks
    after 1
  }
  return $result
}

connect db $path
if {$number % 2} { db timeout 60000 }
patiently { db eval {PRAGMA synchronous = OFF} }
puts ready
flush stdout
gets stdin

for {set round 0} {$round < $rounds} {incr round} {
  set tag "$number.$round"
  set made [patiently {
    switch [expr {$round % 4}] {
      0 { one {pool_add('npc', 'tag', $tag)} }
      1 { sql {INSERT INTO npc(tag) VALUES($tag); SELECT last_insert_rowid()} }
      2 { sql {SELECT deep_copy((SELECT ref FROM npc WHERE tag = 'model'),
                                json_object('set', json_object('tag', $tag)))} }
      3 { lindex [sql {BEGIN; SAVEPOINT s; SELECT pool_add('npc'); ROLLBACK TO s;
                       SELECT pool_add('npc', 'tag', $tag); COMMIT}] 1 }
    }
  }]
  lappend issued $made
  dict set mine $made $tag

  if {[dict size $mine] > 3} {
    set ref [lindex [dict keys $mine] [expr {int(rand() * 4)}]]
    set tag [dict get $mine $ref]
    if {[patiently { one {pool_get($ref, 'tag')} }] ne $tag} { error "$ref is no longer $tag" }
    if {[patiently { one {pool_remove($ref)} }] != 1} { error "$ref was gone" }
    dict unset mine $ref
    lappend removed $ref
  }
  foreach ref [lrange $removed end-5 end] {
    set found [patiently { one {pool_get($ref)} }]
    if {$found ne "NULL"} { error "the stale ref $ref finds $found" }
  }

  # The others must notice each change of schema.
  if {$round % 25 == 0} {
    patiently { sql "CREATE VIRTUAL TABLE IF NOT EXISTS guest$number USING pool(extends = npc)" }
    patiently { sql "DROP TABLE guest$number" }
  }
}
puts [list $issued $removed $locks]
