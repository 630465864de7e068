import { connectionFilePath } from '../../../model/connection/filePath';
import type { Trigger } from '../../../startup/trigger';

/** For the Problems of an open connection file. */
export const trigger: Trigger = { document: ({ uri }) => uri.path.endsWith(`/${connectionFilePath}`) };
