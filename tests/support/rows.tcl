# What the tests of deep_copy_row share.
source [file dirname [info script]]/harness.tcl

proc copy {table key {options {{}}}} {
  one {deep_copy_row($table, $key, $options)}
}

proc copy_rows {roots options} { one {deep_copy_rows($roots, $options)} }

# The message with which a copy fails, having changed nothing.
proc refusal {table key {options {{}}}} {
  set before [contents]
  set message [error_of {SELECT deep_copy_row($table, $key, $options)}]
  if {[contents] ne $before} { error "the failed copy left changes: $message" }
  return $message
}

# Runs SCRIPT after SETUP, with foreign keys off and then on. No foreign key may be left broken.
proc check_rows {name setup script result} {
  foreach mode {off on} {
    check $name-$mode "[list db eval "$setup; PRAGMA foreign_keys = $mode"]
      set outcome \[$script\]
      list {*}\$outcome {*}\[sql {PRAGMA foreign_key_check}\]" $result
  }
}

proc check_refusal {name setup arguments pattern} {
  foreach mode {off on} {
    run_test $name-$mode "[list db eval "$setup; PRAGMA foreign_keys = $mode"]; [list refusal {*}$arguments]" \
      -match glob -result "deep_copy_row: [string map {[ \\[ ] \\]} $pattern]"
  }
}

set boards {
  CREATE TABLE project(id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE board(id INTEGER PRIMARY KEY, project_id INT REFERENCES project ON DELETE CASCADE, name TEXT,
                     UNIQUE(project_id, name));
  CREATE TABLE card(id INTEGER PRIMARY KEY, board_id INT REFERENCES board ON DELETE CASCADE,
                    after_id INT REFERENCES card, active INT);
  INSERT INTO project VALUES (1, 'p'), (2, 'q');
  INSERT INTO board VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 1, 'c');
  INSERT INTO card VALUES (1, 3, 3, 1), (2, 2, 1, 1), (3, 1, 2, 0), (4, 1, NULL, 1)
}
