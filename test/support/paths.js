import { mkdtemp } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout. Tests inside the extension host are bundled, and learn it from their bundler. */
export const root = fileURLToPath(new URL('../..', import.meta.url));

/** A new folder outside the checkout. Its name holds a space, as users' folders do. */
export const scratchFolder = (name) => mkdtemp(path.join(os.tmpdir(), `queuescope ${name}-`));
