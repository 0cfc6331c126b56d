// For all JavaScript in the project. Paths start at the top of the repository, as scripts/lint does.
import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['**/.venv/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['lab/page/web/**'], languageOptions: { globals: globals.browser } },
  { files: ['examples/node/**'], languageOptions: { globals: globals.node } },
  // A test runs in Node, and hands some of its functions to the page.
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, document: 'readonly' } } },
];
