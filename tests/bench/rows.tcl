# deep_copy_row against hand-written SQL with mapping tables, in CPU time, as ratios from one run.
source [file dirname [info script]]/../support/harness.tcl

# Nanoseconds that this thread has run. The kernel brings the figure up to date when it sleeps.
proc cpu_time {} {
  after 1
  set channel [open /proc/thread-self/schedstat]
  try { return [lindex [read $channel] 0] } finally { close $channel }
}

# The best time of SQL, and a digest of the cards, boards and labels that it leaves.
proc measure {sql} {
  set best Inf
  for {set round 0} {$round < 3} {incr round} {
    db eval BEGIN
    set start [cpu_time]
    db eval $sql
    set best [expr {min($best, [cpu_time] - $start)}]
    if {$round == 0} { set digest [zlib crc32 [contents]] }
    db eval ROLLBACK
  }
  list $best $digest
}

proc build {cards indexed enforced {chain 0}} {
  catch { db close }
  connect db
  db eval {PRAGMA temp_store = MEMORY}
  db eval [read_text $::project/tests/bench/pools/shapes/cards.sql]
  if {$indexed} {
    foreach key {label(project_id) board(project_id) card(board_id) card(label_id) card(after_id)} {
      db eval "CREATE INDEX \"$key\" ON $key"
    }
  }
  db eval "PRAGMA foreign_keys = $enforced"
}

set by_hand {
  CREATE TEMP TABLE IF NOT EXISTS labels(old INTEGER PRIMARY KEY, new INTEGER);
  CREATE TEMP TABLE IF NOT EXISTS boards(old INTEGER PRIMARY KEY, new INTEGER);
  CREATE TEMP TABLE IF NOT EXISTS cards(old INTEGER PRIMARY KEY, new INTEGER);
  INSERT INTO project SELECT 3, name FROM project WHERE id = 1;
  INSERT INTO labels SELECT id, (SELECT max(id) FROM label) + row_number() OVER (ORDER BY id)
    FROM label WHERE project_id = 1;
  INSERT INTO boards SELECT id, (SELECT max(id) FROM board) + row_number() OVER (ORDER BY id)
    FROM board WHERE project_id = 1;
  INSERT INTO cards SELECT id, (SELECT max(id) FROM card) + row_number() OVER (ORDER BY id)
    FROM card WHERE board_id IN (SELECT old FROM boards);
  INSERT INTO label SELECT new, 3, name FROM labels CROSS JOIN label ON id = old;
  INSERT INTO board SELECT new, 3, name FROM boards CROSS JOIN board ON id = old;
  INSERT INTO card SELECT m.new, b.new, coalesce(l.new, label_id), coalesce(a.new, after_id), title, points
    FROM cards m CROSS JOIN card ON id = m.old CROSS JOIN boards b ON b.old = board_id
    LEFT JOIN labels l ON l.old = label_id LEFT JOIN cards a ON a.old = after_id;
}
set by_copyext {SELECT deep_copy_row('project', 1)}

puts "deep_copy_row / hand-written SQL (target: at most 1.5)"
# With foreign keys on and no index, the hand-written SQL is quadratic, so it is not run.
foreach {indexed enforced} {1 0 1 1 0 0} {
  foreach cards {10000 100000} {
    build $cards $indexed $enforced
    lassign [measure $by_hand] hand expected
    lassign [measure $by_copyext] ours digest
    if {$digest != $expected} { error "deep_copy_row and the hand-written SQL disagree" }
    puts [format "  %6d cards, indexes %-3s foreign_keys %-3s %5.2f   (%.0f ms / %.0f ms)" $cards \
      [lindex {no yes} $indexed] [lindex {off on} $enforced] [expr {1.0 * $ours / $hand}] \
      [expr {$ours / 1e6}] [expr {$hand / 1e6}]]
  }
}

puts "Time for 100,000 cards / for 10,000, with no index and foreign_keys on (linear: about 10)"
set along_chain {SELECT deep_copy_row('card', 1, '{"follow": ["card.after_id"]}')}
foreach {name chain sql} [list "a project" 0 $by_copyext "one chain of cards" 1 $along_chain] {
  set times [lmap cards {10000 100000} {
    build $cards 0 1 $chain
    lindex [measure $sql] 0
  }]
  puts [format "  %-20s %5.1f" $name [expr {1.0 * [lindex $times 1] / [lindex $times 0]}]]
}
db close
file delete -force $scratch
