import { artemisDriver } from '../../src/brokers/artemis/driver.ts';
import { Api } from '../../src/services/api/api.ts';
import { diagnosisCommands } from '../../src/services/diagnosis/commands.ts';
import { Diagnosis } from '../../src/services/diagnosis/diagnosis.ts';
import { FigureReads } from '../../src/services/reads/figureReads.ts';
import { Gate } from '../../src/services/reads/gate.ts';
import { MessageReads } from '../../src/services/reads/messageReads.ts';
import { Refs } from '../../src/services/reads/refs.ts';
import { Snapshots } from '../../src/services/reads/snapshots.ts';
import { connectionsFor } from './connections.js';

export async function diagnosisFor(connection) {
  const { registry, sessions, dispose } = connectionsFor({ version: 1, connections: [connection] }, [artemisDriver]);
  const gate = new Gate(registry, sessions, { append: async () => undefined }, console);
  const figures = new FigureReads(gate);
  const diagnosis = new Diagnosis({
    figures,
    messages: new MessageReads(gate, new Refs()),
    snapshots: new Snapshots(figures, registry),
  });
  const api = new Api(registry, diagnosisCommands(diagnosis));
  const caller = { signal: new AbortController().signal, interactive: false };
  return {
    run: (name, args) => api.run(name, { connection: connection.name, ...args }, caller),
    routeMap: (address) => diagnosis.routeMap({ connection: registry.byName(connection.name).id }, address, caller),
    close: dispose,
  };
}
