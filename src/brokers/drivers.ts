import type { BrokerDriver } from '../core/capabilities/adapter';
import { artemisDriver } from './artemis/driver';

export const drivers: BrokerDriver[] = [artemisDriver];
