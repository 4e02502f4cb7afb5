// The entry point under Node.js, whose fetch cannot read a file.
import { readFile } from 'node:fs/promises';
import init from './sqlite3.mjs';

/**
 * SQLite would warn at each start that it cannot use OPFS, which only browsers have.
 * @param {unknown[]} parts
 */
function warn(...parts) {
  if (!String(parts[0]).includes('inability to install OPFS')) console.warn(...parts);
}

/** @param {Parameters<typeof init>[0]} [options] */
export default async function initInNode(options) {
  const wasmBinary = await readFile(new URL('sqlite3.wasm', import.meta.url));
  const settings = { wasmBinary, ...options };
  Reflect.set(globalThis, 'sqlite3ApiConfig', { warn, ...Reflect.get(globalThis, 'sqlite3ApiConfig') });
  return init(settings);
}
