// The page's controls. Whatever comes from the file is shown as text, or inside an image.
import { instance } from './viz.js';

/** @typedef {typeof import('./database.mjs').calls} Calls */
/** @typedef {import('./database.mjs').Finding} Finding */

const TYPING_PAUSE_MS = 300;
const EXPORT_OPTIONS = '{"into": "subset", "keys": "same"}';

const worker = new Worker('database.mjs', { type: 'module' });
const graphviz = instance();

let fileName = '';
/** The picked row, as copyext's functions take it. */
let roots = '';
/** @type {Finding[]} The advice before any option was suggested. */
let firstAdvice = [];

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {(id: string, text: string, isError?: boolean) => void} */
function say(id, text, isError = false) {
  element(id).textContent = text;
  element(id).classList.toggle('error', isError);
}

/** @type {(id: string, attribute: string, blob: Blob) => void} */
function linkBlob(id, attribute, blob) {
  URL.revokeObjectURL(element(id).getAttribute(attribute) ?? '');
  element(id).setAttribute(attribute, URL.createObjectURL(blob));
}

/**
 * Calls a function of database.mjs.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Parameters<Calls[Name]>} values
 * @returns {Promise<Awaited<ReturnType<Calls[Name]>>>}
 */
function call(name, ...values) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage([name, values], [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      if ('error' in data) reject(new Error(data.error));
      else resolve(data.result);
    };
  });
}

let queue = Promise.resolve();
let waiting = 0;

/**
 * Runs `action` after those before it, and shows its error in the element `noteId`.
 * @type {(noteId: string, action: () => Promise<void>, prefix?: string) => void}
 */
function enqueue(noteId, action, prefix = '') {
  document.body.ariaBusy = String(++waiting > 0);
  queue = queue.then(action)
    .catch((error) => say(noteId, prefix + error.message, true))
    .finally(() => (document.body.ariaBusy = String(--waiting > 0)));
}

/** @type {(id: string, noteId: string, action: () => Promise<void>) => void} */
function afterTyping(id, noteId, action) {
  let edits = 0;
  element(id).oninput = () => {
    const edit = ++edits;
    const pause = new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    enqueue(noteId, () => pause.then(() => (edit === edits ? action() : undefined)));
  };
}

/** @type {(name: string, tables: string[], note: string) => void} */
function showDatabase(name, tables, note) {
  fileName = name;
  say('file-note', `${name} has ${tables.length === 1 ? 'one table' : `${tables.length} tables`}. ${note}`);
  element('table').replaceChildren(...tables.map((table) => new Option(table, table)));
  element('database').hidden = false;
}

async function showTable() {
  roots = input('find').value = '';
  element('plan').hidden = true;
  await showRows();
}

async function showRows() {
  const table = input('table').value;
  const { columns, rows, hasMore } = await call('findRows', table, input('find').value.trim())
    .finally(() => element('rows').replaceChildren());
  const lines = rows.map(({ key, cells }) => {
    const rowRoots = `{${JSON.stringify(table)}: [${key}]}`;
    const radio = Object.assign(document.createElement('input'), {
      type: 'radio', name: 'row', ariaLabel: `row ${key}`, checked: rowRoots === roots,
      onchange: () => enqueue('options-note', () => showPlan(rowRoots)),
    });
    const line = make('tr', make('td', radio), ...cells.map((cell) => make('td', cell)));
    line.onclick = ({ target }) => void (target !== radio && radio.click());
    return line;
  });
  const head = make('tr', ...['', ...columns].map((column) => make('th', column)));
  element('rows').append(make('thead', head), make('tbody', ...lines));
  say('rows-note', hasMore ? `These are the first ${rows.length} rows.` : rows.length ? '' : 'No rows.');
}

/** @param {string} picked */
async function showPlan(picked) {
  const isExport = input('export').checked;
  const start = isExport ? EXPORT_OPTIONS : '{}';
  roots = picked;
  firstAdvice = [];
  input('options').value = start;
  element('run').textContent = isExport ? 'Export' : 'Duplicate';
  element('plan').hidden = false;
  element('figure').hidden = element('download').hidden = true;
  element('advice').replaceChildren();
  say('result', '');
  firstAdvice = await call('advise', roots, start);
  input('options').value = await call('suggest', roots, start);
  await showOptions();
}

const typedOptions = () => input('options').value.trim() || '{}';

/** Shows the picture, the advice and the SQL for the options as they stand. */
async function showOptions() {
  const options = typedOptions();
  const literals = [roots, options].map((text) => `'${text.replaceAll("'", "''")}'`);
  const attach = input('export').checked ? "ATTACH 'subset.sqlite' AS subset;\n" : '';
  say('sql', `${attach}SELECT deep_copy_rows(${literals.join(', ')});`);

  // Graphviz cannot measure text here. It knows the widths of Verdana, and no stand-in is wider.
  const dot = (await call('draw', roots, options)).replaceAll(/fontname="[^"]*"/g, 'fontname=Verdana');
  const svg = (await graphviz).renderString(dot, { format: 'svg' });
  linkBlob('picture', 'src', new Blob([svg], { type: 'image/svg+xml' }));
  element('enlarge').setAttribute('href', element('picture').getAttribute('src') ?? '');
  element('figure').hidden = false;

  const open = await call('advise', roots, options);
  const settled = firstAdvice.filter(
    (first) => !open.some(({ kind, subject }) => kind === first.kind && subject === first.subject));
  element('advice').replaceChildren(
    ...open.map(({ message }) => make('li', make('b', 'To decide: '), message)),
    ...settled.map(({ message }) =>
      Object.assign(make('li', make('b', 'Settled: '), message), { className: 'settled' })));
  say('options-note',
    open.length ? `The advice has ${open.length} to decide.` : 'Nothing is left to decide.');
}

async function copy() {
  say('result', 'Copying…');
  element('download').hidden = true;
  const isSubset = input('export').checked;
  const { count, file } = await call('copy', roots, typedOptions(), isSubset);
  const name = `${fileName.replace(/\.[^.]*$/, '')}-${isSubset ? 'subset' : 'copy'}.sqlite`;
  say('result', `${isSubset ? 'Exported' : 'Added'} ${count === 1 ? 'one row' : `${count} rows`}.`);
  linkBlob('download', 'href', file);
  Object.assign(element('download'), { download: name, textContent: `Download ${name}`, hidden: false });
  if (!isSubset) enqueue('rows-note', showRows);
}

input('file').onchange = () => {
  const file = input('file').files?.[0];
  if (!file) return;
  enqueue('file-note', async () => {
    const { tables, wasWal } = await call('openFile', file);
    const note = wasWal ? 'It uses WAL: changes still in its -wal file are not here.' : '';
    showDatabase(file.name, tables, note);
    enqueue('rows-note', showTable);
  }, `Cannot open ${file.name}: `);
};

element('sample').onclick = () => enqueue('file-note', async () => {
  input('file').value = '';
  showDatabase('sample.sqlite', await call('openSample'), '');
  input('table').value = 'project';
  await showTable();
  element('rows').querySelector('input')?.click();
});

element('table').onchange = () => enqueue('rows-note', showTable);
afterTyping('find', 'rows-note', showRows);
afterTyping('options', 'options-note', showOptions);
element('duplicate').onchange = element('export').onchange = element('suggest').onclick =
  () => enqueue('options-note', () => showPlan(roots));
element('run').onclick = () => enqueue('result', copy, 'Nothing was copied: ');
worker.onerror = () => say('file-note', 'SQLite could not start in this browser.', true);
