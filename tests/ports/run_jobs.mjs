// The twin of run_jobs.c for WebAssembly, in Node.js or in a page. `read` and `write` reach the real
// files, of which SQLite works on copies.
export async function runJobs({ capi, oo1 }, read, write) {
  async function open(file) {
    const bytes = await read(file);
    if (bytes.length) capi.sqlite3_js_posix_create_file(file, bytes);
    return new oo1.DB(file);
  }

  async function save(file) {
    const db = new oo1.DB(file);
    await write(file, capi.sqlite3_js_db_export(db));
    db.close();
  }

  const jobs = await open('jobs.db');
  jobs.exec('BEGIN');
  for (const { file, setup, statement } of jobs.selectObjects('SELECT * FROM job')) {
    // JavaScript has one type for INTEGER and REAL.
    const record = (kind, value, isReal = false) =>
      jobs.exec('INSERT INTO outcome VALUES(?1, ?2, iif(?4, CAST(?3 AS REAL), ?3))', {
        bind: [file, kind, value, isReal],
      });
    const db = await open(file);
    db.exec(setup);
    let stmt;
    try {
      stmt = db.prepare(statement);
      while (stmt.step()) {
        for (const [i, value] of stmt.get([]).entries()) {
          record('value', value, capi.sqlite3_column_type(stmt, i) === capi.SQLITE_FLOAT);
        }
      }
      record('done', '');
    } catch (error) {
      if (!error.resultCode) throw error;
      record('error', capi.sqlite3_errmsg(db));
    }
    stmt?.finalize();
    db.close();
    await save(file);
  }
  jobs.exec('COMMIT');
  jobs.close();
  await save('jobs.db');
}
