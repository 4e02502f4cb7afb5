// Times structuredClone on a graph, and prints the nanoseconds.
// Usage: structured_clone_peer.js OUTLINE COPIES. outline.c describes the file.
/* global require, structuredClone, __filename */
"use strict";

const console = require("node:console");
const { readFileSync } = require("node:fs");
const { argv, hrtime } = require("node:process");
const { Worker, isMainThread, workerData } = require("node:worker_threads");

/** @typedef {Array<string | GraphNode | null>} GraphNode Its values, then its targets. */

/**
 * @param {string[]} lines
 * @returns {GraphNode} the root
 */
function build(lines) {
  const nodes = lines.map(() => []);
  lines.forEach((line, i) => {
    const [values, ...targets] = line.split("\t");
    nodes[i].push(values, ...targets.map((target) => nodes[Number(target)] ?? null));
  });
  return nodes[0];
}

/**
 * @param {GraphNode} root
 * @param {GraphNode} original
 * @returns {boolean}
 */
function isCopy(root, original) {
  const made = new Map([[original, root]]);
  for (const [old, copy] of made) {
    if (copy === old || copy.length !== old.length || copy[0] !== old[0]) return false;
    for (let i = 1; i < old.length; i++) {
      if (old[i] && !made.has(old[i])) made.set(old[i], copy[i]);
      if ((made.get(old[i]) ?? null) !== copy[i]) return false;
    }
  }
  return true;
}

/**
 * @param {string} path
 * @param {number} copies
 * @returns {bigint}
 */
function measure(path, copies) {
  const root = build(readFileSync(path, "utf8").trimEnd().split("\n"));
  const start = hrtime.bigint();
  const made = Array.from({ length: copies }, () => structuredClone(root));
  const elapsed = hrtime.bigint() - start;
  if (!isCopy(made[copies - 1], root)) throw new Error("what structuredClone made is not a copy");
  return elapsed;
}

if (isMainThread) {
  // structuredClone recurses once for each link of a chain.
  const resourceLimits = { stackSizeMb: 2000, maxOldGenerationSizeMb: 4000 };
  new Worker(__filename, { workerData: argv.slice(2), resourceLimits });
} else {
  console.log(String(measure(workerData[0], Number(workerData[1]))));
}
