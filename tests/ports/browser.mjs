// Opens a page in headless Chromium: the one that CHROMIUM names, or else the one on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

// A server of the folder that this file is in.
export const folderServer = [
  process.env.PYTHON, '-u', '-m', 'http.server', '-b', '127.0.0.1', '-d', import.meta.dirname, '0'];

async function printedAddress(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = line.match(/http:\/\/127\.0\.0\.1:\d+\//);
    if (address) return address[0];
  }
  throw new Error('the server printed no address on 127.0.0.1');
}

// Starts a server, which must print its address, and gives `use` a page that shows that address.
export async function withPage([command, ...options], use) {
  const server = spawn(command, options, { detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  let browser;
  try {
    const address = await printedAddress(server);
    browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim(),
      args: ['--disable-gpu', '--disable-quic'],
    });
    const page = await browser.newPage({ viewport: { width: 1200, height: 780 } });
    await page.goto(address);
    await use(page);
  } finally {
    await browser?.close();
    if (server.exitCode === null) process.kill(-server.pid);
  }
}
