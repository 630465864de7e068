import type { Manifest } from '../../engine/manifest';
import { cleanUpInactive } from './cleanUpInactive';
import { forecastCommands } from './commands';
import { forecastService } from './service';

export const manifest: Manifest = {
  commands: (engine) => forecastCommands(engine.get(forecastService).forecasts),
  actions: (parts) => [cleanUpInactive(parts)],
  start: [forecastService],
};
