// Sends refs out as JavaScript numbers and back in, by every route, and prints what it saw.
import Database from 'better-sqlite3';
import { load } from 'copyext';

const db = new Database(':memory:');
load(db);
const call = (expression, ...values) => db.prepare(`SELECT ${expression}`).pluck().get(values);

db.exec('CREATE VIRTUAL TABLE cell USING pool(digits TEXT, seen WEAK cell, all_seen WEAK cell[])');
db.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
         INSERT INTO cell(digits) SELECT NULL FROM n;
         UPDATE cell SET digits = ref`);

// SQLite wrote each object's ref into it as text, without JavaScript.
const refs = JSON.parse(JSON.stringify(db.prepare('SELECT ref FROM cell').pluck().all()));
const byFunction = db.prepare("SELECT pool_get(?, 'digits')").pluck();
const byTable = db.prepare('SELECT digits FROM cell WHERE ref = ?').pluck();
const found = refs.filter((ref) => byFunction.get(ref) === `${ref}` && byTable.get(ref) === `${ref}`);
console.log('bound as', call('typeof(?)', refs[0]));
console.log('found', found.length, 'past 32 bits', refs.at(-1) > 2 ** 32);

// A weak field takes a ref that is not alive, so it can hold the pool's highest possible one.
const [holder] = refs;
const slotStep = refs[1] - refs[0];
const highest = holder + (2 ** 30 - 2) * slotStep + 1023;
console.log('highest', call('ref_slot(?)', highest), call('ref_generation(?)', highest));
call("pool_set(?, 'seen', ?, 'all_seen', json_array(?))", holder, highest, highest);
const cell = JSON.parse(call('pool_get(?)', holder));
console.log('kept', [cell.seen, cell.all_seen[0], call("pool_get(?, 'seen')", holder)].map((ref) => ref === highest));
