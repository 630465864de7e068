import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { main, prepare, root } from './steps.js';
import { packageExtension } from './vsix.js';

await main(async () => {
  await prepare();
  for (const file of await readdir(root)) if (/^queuescope-.*\.vsix$/.test(file)) await rm(path.join(root, file));
  console.log(`Install it with: code --install-extension ${path.basename(await packageExtension(root))}`);
});
