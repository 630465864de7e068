import type { Manifest } from '../../engine/manifest';
import { triageCommand } from './commands';

export const manifest = {
  commands: [triageCommand],
  editorCommands: {
    triageFrom: {
      title: 'Triage Its Dead Letters',
      description: 'Finds the dead letters of one queue, and triages them.',
      unlisted: true,
    },
  },
} satisfies Manifest;
