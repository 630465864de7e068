import type { Manifest } from '../../engine/manifest';
import { cleanUpInactive } from './cleanUpInactive';
import { forecastInactive, listInactive } from './commands';
import { forecastService } from './service';

export const manifest = {
  commands: [forecastInactive, listInactive],
  actions: (parts) => [cleanUpInactive(parts)],
  start: [forecastService],
} satisfies Manifest;
