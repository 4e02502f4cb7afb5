# Times row_suggest on a million rows with no declared key, as a ratio to reading them all once.
source [file dirname [info script]]/../support/harness.tcl

proc numbers {count} {
  return "(WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT $count) SELECT i FROM n)"
}

proc fill_million_rows {} {
  sql "
    CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE projects(id INTEGER PRIMARY KEY, name TEXT UNIQUE, owner_id INT);
    CREATE TABLE tasks(id INTEGER PRIMARY KEY, project_id INT NOT NULL, assignee_id INT, parent_id INT,
                       uuid TEXT UNIQUE, title TEXT, status INT, meta TEXT);
    CREATE TABLE comments(id INTEGER PRIMARY KEY, subject_type TEXT, subject_id INT, author_id INT, body TEXT);
    CREATE TABLE task_meta(task_id INT NOT NULL, name TEXT, value TEXT, UNIQUE(task_id, name));
    INSERT INTO users SELECT i, 'user ' || i FROM [numbers 1000];
    INSERT INTO projects SELECT i, 'project ' || i, i FROM [numbers 1000];
    INSERT INTO tasks SELECT i, 1 + (i - 1) / 400, 1 + i % 997, iif(i % 400 > 1, i - 1, NULL), hex(randomblob(16)),
      'task ' || i, i % 3, json_object('watcher_ids', json_array(1 + i % 1000), 'size', i % 7) FROM [numbers 400000];
    INSERT INTO comments SELECT i, iif(i % 10, 'Task', 'Project'), iif(i % 10, i, 1 + i % 1000), 1 + i % 1000,
      'text ' || i FROM [numbers 400000];
    INSERT INTO task_meta SELECT i, iif(i % 2, 'reviewer_id', 'colour'), iif(i % 2, 1 + i % 1000, 'red')
      FROM [numbers 200000]"
}

proc milliseconds_of {script} {
  expr {[lindex [uplevel 1 [list time $script]] 0] / 1000.0}
}

proc measure {title roots} {
  set scan [milliseconds_of {
    foreach table [sql {SELECT name FROM sqlite_schema WHERE type = 'table'}] {
      set sizes [sql {SELECT 'length(' || name || ')' FROM pragma_table_info($table)}]
      sql "SELECT total([join $sizes +]) FROM $table"
    }
  }]
  set time [milliseconds_of { set options [one {row_suggest($roots)}] }]
  set keys [one {json_array_length($options, '$.references')}]
  if {$keys != 10} { error "row_suggest found $keys of the 10 keys: $options" }
  puts [format "%-44s %6.1f s %6.1fx one scan" $title [expr {$time / 1000}] [expr {$time / $scan}]]
}

connect db [scratch_file]
sql {PRAGMA synchronous = OFF}
fill_million_rows
measure "row_suggest, one project of 1,000" {{"projects": 1}}
measure "row_suggest, all the projects" {{"projects": true}}
db close
file delete -force $scratch
