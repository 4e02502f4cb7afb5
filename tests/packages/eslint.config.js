'use strict';

const { recommended } = require('@eslint/js').configs;

module.exports = [
  recommended,
  { languageOptions: { globals: { console: 'readonly', process: 'readonly' } } },
  {
    files: ['packaging/**/*.js', 'tests/packages/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly' } },
  },
];
