'use strict';

const { recommended } = require('@eslint/js').configs;

const WEB_GLOBALS =
  ['Blob', 'MessageChannel', 'Option', 'URL', 'Worker', 'document', 'fetch', 'onmessage', 'setTimeout'];

module.exports = [
  recommended,
  { languageOptions: { globals: { console: 'readonly', process: 'readonly' } } },
  {
    files: ['examples/playground/*', 'packaging/wasm/*', 'tests/ports/*'].map((name) => `${name}.mjs`),
    languageOptions: { globals: Object.fromEntries(WEB_GLOBALS.map((name) => [name, 'writable'])) },
  },
  {
    files: ['packaging/**/*.js', 'tests/packages/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly' } },
  },
];
