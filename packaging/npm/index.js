'use strict';

const path = require('node:path');

function loadablePath() {
  return path.join(__dirname, 'copyext.so');
}

/** @param {import('./index').Database} db */
function load(db) {
  db.loadExtension(loadablePath());
}

module.exports = { load, loadablePath };
