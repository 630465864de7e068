import type { Manifest } from '../../engine/manifest';
import { diagnosisCommands } from './commands';
import { diagnosisService } from './diagnosis';

export const manifest: Manifest = {
  commands: (engine) => diagnosisCommands(engine.get(diagnosisService)),
};
