// Usage: node run_wasm_jobs.mjs node|chromium
// Runs run_jobs.mjs on the current folder. The package copyext-wasm is installed beside this file.
import { readFile, writeFile } from 'node:fs/promises';
import init from 'copyext-wasm';
import { folderServer, withPage } from './browser.mjs';
import { runJobs } from './run_jobs.mjs';

const read = async (file) => new Uint8Array(await readFile(file));

if (process.argv[2] === 'node') {
  await runJobs(await init(), read, writeFile);
} else {
  await withPage(folderServer, async (page) => {
    await page.exposeFunction('read', read);
    await page.exposeFunction('write', writeFile);
    await page.evaluate(async () => {
      const { default: init } = await import('./node_modules/copyext-wasm/sqlite3.mjs');
      const { runJobs } = await import('./run_jobs.mjs');
      await runJobs(await init(), globalThis.read, globalThis.write);
    });
  });
}
