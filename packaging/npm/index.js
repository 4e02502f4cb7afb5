'use strict';

const path = require('node:path');

/** @type {Partial<Record<NodeJS.Platform, string>>} */
const SUFFIXES = { win32: '.dll', darwin: '.dylib' };

function loadablePath() {
  return path.join(__dirname, `copyext${SUFFIXES[process.platform] ?? '.so'}`);
}

/** @param {import('./index').Database} db */
function load(db) {
  db.loadExtension(loadablePath());
}

module.exports = { load, loadablePath };
