import type { Manifest } from '../../engine/manifest';
import { cleanUpInactive } from './cleanUpInactive';
import { forecastInactive, listInactive } from './commands';
import { forecastService } from './forecasts';

export const manifest = {
  commands: [forecastInactive, listInactive],
  actions: [cleanUpInactive],
  start: [forecastService],
} satisfies Manifest;
