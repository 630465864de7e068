/** A window in a process of its own, which a test can kill. Its parent sends `{file, folder, storage, name, args}`. */
import { productFor } from './product.js';

process.once('message', async ({ file, name, args, ...options }) => {
  await productFor(file, options).run(name, args);
  process.exit();
});
process.once('disconnect', () => process.exit());
