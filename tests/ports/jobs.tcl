# Runs SQL on each platform. A job is a database file, some statements that set the scene, and one
# statement whose outcome is recorded: each value that it gives, and then "done" or its error.

npm_project $dist/copyext-wasm-$version.tgz

# How each platform does the jobs of the current folder.
set platforms [dict create \
  native   [list run $build/ports/native/run_jobs $extension] \
  windows  [list wine $build/ports/windows/run_jobs.exe Z:[string map {/ \\} $build/windows/copyext]] \
  aarch64  [list run qemu-aarch64 -L /usr/aarch64-linux-gnu $build/ports/aarch64/run_jobs \
                $build/aarch64/copyext] \
  i686     [list run qemu-i386 -L /usr/i686-linux-gnu $build/ports/i686/run_jobs $build/i686/copyext] \
  node     [list run node $scratch/run_wasm_jobs.mjs node] \
  chromium [list run node $scratch/run_wasm_jobs.mjs chromium]]

# JOBS is a dict from a name to {DATABASE SETUP STATEMENT}. Each runs on a copy of its DATABASE, or on
# a new one if that is "". Gives a dict from each name to the dict {file PATH outcome LIST}.
proc run_jobs {platform jobs} {
  set folder [scratch_file {}]
  file mkdir $folder
  sqlite3 jobs $folder/jobs.db
  jobs eval {
    PRAGMA synchronous = OFF;
    CREATE TABLE job(file, setup, statement);
    CREATE TABLE outcome(file, kind, value);
    CREATE INDEX outcome_by_file ON outcome(file);
  }
  dict for {name job} $jobs {
    lassign $job database setup statement
    if {$database eq ""} { close [open $folder/$name.db w] } else { file copy $database $folder/$name.db }
    jobs eval {INSERT INTO job VALUES($name || '.db', 'PRAGMA synchronous = OFF; ' || $setup, $statement)}
  }
  jobs close

  cd $folder
  try { {*}[dict get $::platforms $platform] } finally { cd $::scratch }

  sqlite3 jobs $folder/jobs.db
  set results [dict map {name job} $jobs {
    dict create file $folder/$name.db outcome [jobs eval {
      SELECT iif(kind = 'value', quote(value), rtrim(kind || ' ' || value)) FROM outcome
      WHERE file = $name || '.db' ORDER BY rowid
    }]
  }]
  jobs close
  return $results
}
