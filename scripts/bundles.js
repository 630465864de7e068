import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import esbuild from 'esbuild';

// The source imports zod as `* as z`. Its named export `z` would bring all of it, in fifty languages.
const host = {
  bundle: true,
  logLevel: 'warning',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  target: 'node20',
  // jks-js asks for node-rsa only on a Node that is older than 12.
  external: ['vscode', 'node-rsa'],
  // The UMD build of jsonc-parser loads its parts at run time, which a bundle cannot serve.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

export const workerBundle = { ...host, entryPoints: ['src/worker.ts'] };

/** The editor loads CommonJS, and esbuild splits only ES modules. So each part is converted once it is split. */
const writeAsCommonJs = {
  name: 'write-as-commonjs',
  setup: (build) =>
    build.onEnd(async ({ outputFiles = [] }) => {
      const { minify, sourcemap, target } = build.initialOptions;
      for (const { path: file, text } of outputFiles) {
        const supported = { 'dynamic-import': false };
        const options = { format: 'cjs', platform: 'node', supported, minify, target, sourcemap };
        await mkdir(path.dirname(file), { recursive: true });
        await writeFile(file, (await esbuild.transform(text, options)).code);
      }
    }),
};

/** Each `import * as vscode` would copy the API's hundreds of names as it loads. Through this module they are copied once. */
const importEditorOnce = {
  name: 'import-editor-once',
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'editor' ? { path, external: true } : { path, namespace: 'editor' },
    );
    build.onLoad({ filter: /./, namespace: 'editor' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** What the source reaches by `import()` goes into parts of its own, which start-up neither reads nor parses. */
export const extensionBundle = {
  ...host,
  entryPoints: ['src/extension.ts'],
  format: 'esm',
  splitting: true,
  chunkNames: 'parts/[name]-[hash]',
  write: false,
  plugins: [importEditorOnce, writeAsCommonJs],
};

/** The command line has a folder of its own, which npm's package holds and the VSIX does not. */
export const commandLineBundles = [
  { ...extensionBundle, entryPoints: ['src/queuescope.ts'], outdir: 'lib', plugins: [writeAsCommonJs] },
  { ...workerBundle, outdir: 'lib' },
];
