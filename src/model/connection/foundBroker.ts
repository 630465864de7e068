import type { BrokerKind } from './endpoint';

/** Where something is written. `file` is a path with forward slashes, and `line` counts from 0. */
export interface FileLine {
  file: string;
  line: number;
}

/** A broker that the workspace names, with all that its files say of it put together. */
export interface FoundBroker {
  name: string;
  /** `undefined` where no file says which product it is. */
  kind: BrokerKind | undefined;
  host: string;
  local: boolean;
  managementUrl?: string;
  brokerUrl?: string;
  amqpUrl?: string;
  places: string[];
  configFile?: string;
  environment?: string;
  /** Only for a broker on this machine: anywhere else it is the application's own, not one for a person. */
  user?: string;
  password?: string;
  origins: (FileLine & { profile?: string })[];
}
