// For all the TypeScript and JavaScript of the repository, but the console, which has its own.
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['**/dist', '**/src/schema.ts'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // The types of opencode's plugins are installed only by `make check-all-agents`, which checks them.
  { files: ['**/agentcmd/opencode.ts'], extends: [ts.configs.disableTypeChecked] },
  { files: ['packaging/npm/*.js'], languageOptions: { globals: { console: false, process: false, URL: false } } },
  {
    files: ['infra/console_pages.js'],
    languageOptions: { sourceType: 'script', globals: { pageRoots: false, topNames: false } },
    rules: { 'no-unused-vars': ['error', { varsIgnorePattern: '^handler$' }] }, // CloudFront calls it.
  },
);
