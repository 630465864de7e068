import type { BrokerDriver } from '../core/capabilities/adapter';
import { artemisDriver } from './artemis/driver';
import { classicDriver } from './classic/driver';
import { ftlDriver } from './ftl/driver';
import { solaceDriver } from './solace/driver';

export const drivers: BrokerDriver[] = [artemisDriver, classicDriver, solaceDriver(), ftlDriver];
