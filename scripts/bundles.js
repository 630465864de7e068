/** The esbuild options of what runs in the extension host: the extension and its scan thread. */
export const hostBundle = {
  bundle: true,
  logLevel: 'warning',
  entryPoints: ['src/extension.ts', 'src/worker.ts'],
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
  // The UMD build of jsonc-parser loads its parts at run time, which a bundle cannot serve.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};
