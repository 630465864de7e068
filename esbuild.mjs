// Builds the extension into dist/, or with --command-line the command line into lib/.
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import esbuild from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { commandLineBundles, extensionBundle, workerBundle } from './scripts/bundles.js';
import { writeNotices } from './scripts/notices.js';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
const production = process.argv.includes('--production');
const isCommandLine = process.argv.includes('--command-line');
const shared = { bundle: true, minify: production, sourcemap: !production, metafile: production, logLevel: 'warning' };

const editorBundles = [
  extensionBundle,
  workerBundle,
  {
    entryPoints: { page: 'webviews/page/main.ts' },
    outdir: 'dist/webviews',
    platform: 'browser',
    target: 'es2022',
    tsconfig: 'webviews/tsconfig.json',
    loader: { '.ttf': 'file' },
  },
];
const bundles = (isCommandLine ? commandLineBundles : editorBundles).map((bundle) => ({
  ...bundle,
  ...shared,
  ...(bundle.splitting && !production && { sourcemap: 'inline' }),
}));

if (isCommandLine) await rm('lib', { recursive: true, force: true });
else await (await tsImport('./scripts/manifest.js', import.meta.url)).writeGenerated();
if (process.argv.includes('--watch')) {
  for (const bundle of bundles) await (await esbuild.context(bundle)).watch();
} else {
  const builds = await Promise.all(bundles.map((bundle) => esbuild.build(bundle)));
  if (production) await writeNotices(bundles[0].outdir, builds);
}
