import { fileURLToPath } from 'node:url';
import esbuild from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { extensionBundle, workerBundle } from './scripts/bundles.js';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
const production = process.argv.includes('--production');
const shared = { bundle: true, minify: production, sourcemap: !production, logLevel: 'warning' };

const bundles = [
  { ...extensionBundle, ...shared, sourcemap: !production && 'inline' },
  { ...workerBundle, ...shared },
  {
    ...shared,
    entryPoints: { page: 'webviews/page/main.ts' },
    outdir: 'dist/webviews',
    platform: 'browser',
    target: 'es2022',
    tsconfig: 'webviews/tsconfig.json',
    loader: { '.ttf': 'file' },
  },
];

const { writeGenerated } = await tsImport('./scripts/manifest.js', import.meta.url);
await writeGenerated();
if (process.argv.includes('--watch')) {
  for (const bundle of bundles) await (await esbuild.context(bundle)).watch();
} else {
  await Promise.all(bundles.map((bundle) => esbuild.build(bundle)));
}
