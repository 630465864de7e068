import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { boundaries } from './scripts/boundaries.js';

const trustedMarkup = [
  {
    selector:
      'Identifier[name=/^(isTrusted|enableCommandUris)$/]:not(MemberExpression[object.property.name="workspace"] > Identifier)',
    message: 'Text stays text.',
  },
  { selector: 'Identifier[name=/^(unsafeHTML|unsafeSVG|innerHTML)$/]', message: 'Text stays text.' },
];
const linkRendering = {
  selector:
    'MemberExpression[property.name=/^(show(Information|Warning|Error)Message|show(InputBox|QuickPick)|create(InputBox|QuickPick)|withProgress)$/]',
  message: 'These render links or icons found in their text: go through workbench/prompts.',
};

export default typescript.config(
  { ignores: ['dist', 'lib', 'out', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { 'no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  { files: ['test/**'], languageOptions: { globals: { ...globals.mocha, ...globals.browser } } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { queuescope: { rules: { boundaries } } },
    rules: {
      'queuescope/boundaries': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-restricted-syntax': ['error', ...trustedMarkup, linkRendering],
    },
  },
  { files: ['src/workbench/prompts/**'], rules: { 'no-restricted-syntax': ['error', ...trustedMarkup] } },
);
