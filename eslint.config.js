import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const layer = (...names) => ({
  regex: `^(\\.\\./)+(src/)?(${names.join('|')})(/|$)`,
  message: 'Imports point one way: see docs/architecture.md.',
});
const editor = { regex: '^vscode$', message: 'Only ui/ and extension.ts import vscode.' };
const node = { regex: '^node:', message: 'core/ and protocol/ are pure, so that panels can import them.' };
const toolkit = { regex: '^@vscode/webview-ui-toolkit', message: 'Only shared/controls.ts imports the toolkit.' };
const sessions = {
  regex: '/connections/sessions$',
  message: 'Reach a broker through services/reads or services/operations.',
};
const imports = (files, patterns, ignores = []) => ({
  files,
  ignores,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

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
  message: 'These render links or icons found in their text: go through ui/prompts.',
};

export default typescript.config(
  { ignores: ['dist', 'out', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: { ...globals.mocha, ...globals.browser } } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-restricted-syntax': ['error', ...trustedMarkup, linkRendering],
    },
  },
  { files: ['src/ui/prompts/**'], rules: { 'no-restricted-syntax': ['error', ...trustedMarkup] } },
  imports(['src/core/**'], [editor, node, layer('protocol', 'transport', 'brokers', 'services', 'ui', 'lab')]),
  // It needs node:vm to stop a regular expression. No panel masks, so none imports it.
  imports(
    ['src/core/masking/timeLimit.ts'],
    [editor, layer('protocol', 'transport', 'brokers', 'services', 'ui', 'lab')],
  ),
  imports(['src/protocol/**'], [editor, node, layer('transport', 'brokers', 'services', 'ui', 'lab')]),
  imports(['src/transport/**'], [editor, layer('protocol', 'brokers', 'services', 'ui', 'lab')]),
  imports(['src/brokers/**', 'src/lab/**'], [editor, layer('protocol', 'services', 'ui')]),
  imports(['src/services/**'], [editor, layer('transport', 'brokers', 'ui', 'lab'), sessions]),
  imports(
    ['src/services/{connections,reads,operations}/**', 'src/services/*.ts'],
    [editor, layer('transport', 'brokers', 'ui', 'lab')],
  ),
  imports(['src/scan/**'], [editor, layer('brokers', 'ui', 'lab'), sessions]),
  imports(['src/ui/**'], [layer('transport', 'brokers'), sessions]),
  imports(['webviews/**'], [editor, node, toolkit, layer('transport', 'brokers', 'services', 'ui', 'lab')]),
  imports(['webviews/shared/controls.ts'], [editor, node]),
);
