// The worker that holds the open database, so that a long copy does not freeze the page.
import init from './sqlite3.mjs';

/** @typedef {{ key: string, cells: string[] }} Row  `key` is JSON, as copyext takes it. */
/** @typedef {{ kind: string, subject: string, message: string }} Finding */

const MOST_MEGABYTES = 256;
const MOST_ROWS = 50;
const MOST_CHARACTERS = 40;
const ATTACH_SUBSET = "ATTACH ':memory:' AS subset";

const loading = init();
/** @type {Awaited<typeof loading>} */
let sqlite3;
/** @type {import('./sqlite3.mjs').Database} */
let db;

/** @param {unknown} name */
const quoted = (name) => `"${String(name).replaceAll('"', '""')}"`;

/**
 * The file's bytes, in a form that SQLite can open in memory.
 * @param {File} file
 */
async function readDatabase(file) {
  if (file.size > MOST_MEGABYTES * 2 ** 20) {
    throw new Error(`it is larger than ${MOST_MEGABYTES} MB. Use copyext in the sqlite3 shell instead.`);
  }
  if (file.size < 100 || (await file.slice(0, 16).text()) !== 'SQLite format 3\0') {
    throw new Error('it is not a SQLite database, or it is encrypted.');
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  // Bytes 18 and 19 of the header are 2 for WAL, and 1 for a rollback journal.
  const wasWal = bytes[18] === 2;
  if (wasWal) bytes.fill(1, 18, 20);
  return { bytes, wasWal };
}

/**
 * Makes a new database the open one, if `fill` gives it a table. Gives the names of its tables.
 * @param {(opened: typeof db) => void} fill
 */
function replaceDatabase(fill) {
  const opened = new sqlite3.oo1.DB();
  try {
    fill(opened);
    const tables = opened.selectObjects('PRAGMA main.table_list')
      .filter(({ type, name }) => type === 'table' && !/^(sqlite|copyext)_/i.test(String(name)))
      .map(({ name }) => String(name));
    if (tables.length === 0) throw new Error('it has no ordinary tables.');
    opened.exec(ATTACH_SUBSET);
    db?.close();
    db = opened;
    return tables.sort((a, b) => a.localeCompare(b));
  } catch (error) {
    opened.close();
    throw error;
  }
}

/**
 * SQL for a row's key as JSON text. JavaScript's numbers would round a large key.
 * @param {Record<string, unknown>[]} columns  rows of PRAGMA table_xinfo
 */
function keySql(columns) {
  const primary = columns.filter(({ pk }) => pk).sort((a, b) => Number(a.pk) - Number(b.pk));
  const parts = (primary.length ? primary.map(({ name }) => quoted(name)) : ['_rowid_']).map(
    (part) => `CASE typeof(${part}) WHEN 'blob' THEN json_object('$blob', hex(${part}))
               WHEN 'text' THEN json_quote(${part}) WHEN 'null' THEN 'null' ELSE quote(${part}) END`);
  return parts.length === 1 ? parts[0] : `'[' || ${parts.join(" || ', ' || ")} || ']'`;
}

export const calls = {
  /** @param {File} file */
  async openFile(file) {
    const { bytes, wasWal } = await readDatabase(file);
    const { capi, wasm } = sqlite3;
    const tables = replaceDatabase((opened) => {
      const flags = capi.SQLITE_DESERIALIZE_FREEONCLOSE | capi.SQLITE_DESERIALIZE_RESIZEABLE;
      const copy = wasm.allocFromTypedArray(bytes);
      opened.checkRc(capi.sqlite3_deserialize(opened, 'main', copy, bytes.length, bytes.length, flags));
      // docs/guides/calling.md says why this must follow sqlite3_deserialize.
      opened.exec('SELECT copyext_version()');
    });
    return { tables, wasWal };
  },

  async openSample() {
    const script = await (await fetch('sample.sql')).text();
    return replaceDatabase((opened) => opened.exec(script));
  },

  /**
   * The first rows of a table that have `text` in some column.
   * @param {string} table
   * @param {string} text
   */
  findRows(table, text) {
    const columns = db.selectObjects(`PRAGMA main.table_xinfo(${quoted(table)})`);
    const names = columns.map(({ name }) => quoted(name));
    const cells = names.map((name) => `CASE
      WHEN typeof(${name}) = 'blob' THEN length(${name}) || ' bytes'
      WHEN length(${name}) > ${MOST_CHARACTERS} THEN substr(${name}, 1, ${MOST_CHARACTERS}) || '…'
      ELSE ifnull(${name} || '', '') END`);
    const matches = names.map((name) => `WHEN instr(lower(${name}), lower(?1)) THEN 1`);
    const found = db.selectArrays(
      `SELECT ${keySql(columns)}, ${cells.join()} FROM main.${quoted(table)}
       WHERE CASE WHEN ?1 = '' THEN 1 ${matches.join(' ')} END LIMIT ${MOST_ROWS + 1}`, [text]);
    /** @type {Row[]} */
    const rows = found.slice(0, MOST_ROWS)
      .map(([key, ...rest]) => ({ key: String(key), cells: rest.map(String) }));
    return { columns: columns.map(({ name }) => String(name)), rows, hasMore: found.length > MOST_ROWS };
  },

  /** @type {(roots: string, options: string) => string} */
  suggest: (roots, options) => String(db.selectValue('SELECT row_suggest(?, ?)', [roots, options])),

  /** @type {(roots: string, options: string) => string} */
  draw: (roots, options) => String(db.selectValue('SELECT row_dot(?, ?)', [roots, options])),

  /**
   * The advice, but for what a removal would lose: the page removes nothing.
   * @param {string} roots
   * @param {string} options
   */
  advise(roots, options) {
    const query = "SELECT kind, subject, message FROM row_advice(?, ?) WHERE kind <> 'loses'";
    return /** @type {Finding[]} */ (db.selectObjects(query, [roots, options]));
  },

  /**
   * Makes the copy, and gives the database that it went to: the open one, or a new subset.
   * @param {string} roots
   * @param {string} options
   * @param {boolean} isSubset
   */
  copy(roots, options, isSubset) {
    // An export that went to the open database would offer all of it for download.
    const into = db.selectValue(`SELECT lower(trim(value)) FROM json_each(iif(json_valid(?1), ?1, '{}'))
                                 WHERE lower(trim(key)) = 'into'`, [options]);
    if (isSubset !== (into === 'subset')) {
      throw new Error(isSubset ? 'an export needs "into": "subset" in valid JSON options.'
                               : 'a duplicate takes no "into"; choose the export instead.');
    }
    if (db.selectValue('SELECT 1 FROM row_walk(?, ?) LIMIT 1', [roots, '{"skip": "*"}']) === undefined) {
      throw new Error('the key of this row is NULL, so it cannot be named.');
    }
    const count = Number(db.selectValue('SELECT deep_copy_rows(?, ?)', [roots, options]));
    const bytes = sqlite3.capi.sqlite3_js_db_export(db, isSubset ? 'subset' : 'main');
    if (isSubset) db.exec(`DETACH subset; ${ATTACH_SUBSET}`);
    return { count, file: new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)]) };
  },
};

onmessage = async ({ data: [name, values], ports: [reply] }) => {
  try {
    sqlite3 = await loading;
    reply.postMessage({ result: await Reflect.apply(Reflect.get(calls, name), calls, values) });
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    reply.postMessage({ error: message.replace(/^.*?sqlite3 result code \d+: /, '') });
  }
};
