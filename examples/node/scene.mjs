// Spawns instances of a glTF scene, despawns one, and tries its old refs.
// Usage: node scene.mjs sql/gltf.sql examples/scene.gltf
import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { load } from 'copyext';

const [loader, scene] = process.argv.slice(2);
if (!scene) {
  console.error('usage: node scene.mjs GLTF.SQL SCENE.GLTF');
  process.exit(2);
}

const db = new Database(':memory:');
load(db);
db.prepare('CREATE TEMP TABLE gltf AS SELECT ? AS document').run(readFileSync(scene));
db.exec(readFileSync(loader, 'utf8'));

/** @type {(expression: string, ...values: number[]) => number} */
const number = (expression, ...values) =>
  Number(db.prepare(`SELECT ${expression}`).pluck().get(values));

/** @type {(call: string, ...values: number[]) => number} */
const write = (call, ...values) =>
  Number(db.prepare(`INSERT INTO copyext_run SELECT ${call}`).run(values).lastInsertRowid);

const template = number('ref FROM gltf_root');
const copiedNodes = db.prepare("SELECT made FROM copy_map WHERE pool_type(made) = 'node'").pluck();

function spawn() {
  const root = write('deep_copy(?)', template);
  return { root, nodes: copiedNodes.all().map(Number) };
}

const instances = [spawn(), spawn(), spawn()];
const nodes = new Set(instances.flatMap((instance) => instance.nodes));
console.log(`spawned 3: nodes ${nodes.size}, meshes ${number('count(*) FROM mesh')}`);

const { root, nodes: stale } = instances[1];
console.log(`despawned 1: objects ${write('deep_remove(?)', root)}`);

const fresh = spawn().nodes;
const slots = new Set(fresh.map((ref) => number('ref_slot(?)', ref)));
const reused = stale.filter((ref) => slots.has(number('ref_slot(?)', ref))).length;
const alive = stale.filter((ref) => number('pool_alive(?)', ref)).length;
console.log(`its node refs: ${stale.length}, slots reused ${reused}, alive ${alive}`);

db.close();
