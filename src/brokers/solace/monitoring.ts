import type { Listing, Monitoring, Overview, QueueDetail, QueueListing } from '../../model/capabilities/monitoring';
import { settle } from '../../base/errors';
import type { Queue } from '../../model/topology';
import { gridOf, type ColumnOf } from '../../model/view/cells';
import { nativeColumn, nativeFacts, type Sheet } from '../../model/view/layout';
import { detailOfSize, type Native, numberIn, textIn } from '../native';
import { endpointKinds, kindOf, pathOf, requiredIn } from './endpoints';
import type { SolaceInventory } from './inventory';
import { layout, megabyte } from './layout';
import { sheetOf } from './sheet';
import { readVpn, type Vpn } from './vpn';

interface Row {
  native: Native;
}

const column = nativeColumn<Row>;

function gridFrom(columns: ColumnOf<Row>[], rows: readonly Native[], key: string) {
  const items = rows.map((native) => ({ native }));
  return gridOf(columns, items, ({ native }) => requiredIn(native, key));
}

export class SolaceMonitoring implements Monitoring {
  readonly layout = layout;
  readonly listings: Listing[] = [
    {
      id: 'vpns',
      title: 'Message VPNs',
      empty: 'This login may not list message VPNs.',
      read: async (signal) => gridFrom(this.vpnColumns(), await this.vpn.semp.all(['msgVpns'], signal), 'msgVpnName'),
    },
  ];
  readonly queueListings: QueueListing[] = [
    {
      id: 'subscriptions',
      title: 'Subscriptions',
      empty: 'It subscribes to no topic, and gets only what is sent to the queue itself.',
      appliesTo: (queue) => kindOf(queue) === endpointKinds.queue,
      read: async (queue, signal) =>
        gridFrom(
          [
            { ...column(['Topic', 'subscriptionTopic', 'code']), width: 40 },
            column(['Added by management', 'createdByManagement', 'text', 'Rather than by a client']),
          ],
          await this.vpn.semp.all(pathOf(this.vpn, queue, 'subscriptions'), signal),
          'subscriptionTopic',
        ),
    },
  ];

  constructor(
    private readonly vpn: Vpn,
    private readonly inventory: SolaceInventory,
  ) {}

  async overview(signal: AbortSignal): Promise<Overview> {
    const { name, accessLevel, sempVersion } = this.vpn;
    const native = await readVpn(this.vpn, signal);
    const [used, quota] = [numberIn(native, 'msgSpoolUsage'), numberIn(native, 'maxMsgSpoolUsage')];
    const atLimit = 'When it is full, no queue of this message VPN takes messages.';
    return {
      uptimeMs: null,
      now: null,
      unroutedIncludesDropped: false,
      stats: nativeFacts({ native }, [
        ['Spooled messages', 'msgSpoolMsgCount', 'count'],
        ['Spool usage', 'msgSpoolUsage', 'bytes'],
        ['In', 'rxMsgRate', 'rate'],
        ['Out', 'txMsgRate', 'rate'],
      ]),
      resources: quota
        ? [{ kind: 'other', label: 'Message spool', unit: 'bytes', used, limit: quota * megabyte, atLimit }]
        : [],
      groups: [
        {
          title: 'Message VPN',
          facts: [
            { label: 'Name', cell: name },
            ...nativeFacts({ native }, [
              ['State', 'state'],
              ['Enabled', 'enabled'],
              ['Most connections', 'maxConnectionCount', 'count'],
              ['Most endpoints', 'maxEndpointCount', 'count'],
            ]),
            { label: 'Your access', cell: accessLevel },
            { label: 'SEMP version', cell: sempVersion },
          ],
        },
      ],
    };
  }

  queueDetails(queues: readonly Queue[]): Promise<QueueDetail[]> {
    return Promise.resolve(queues.map(({ native }) => detailOfSize(numberIn(native, 'msgSpoolUsage'))));
  }

  async sheet(queue: Queue, signal: AbortSignal): Promise<Sheet> {
    const dead = textIn(queue.native, 'deadMsgQueue');
    const found = dead === null ? undefined : await settle(this.inventory.find(endpointKinds.queue, dead, signal));
    return sheetOf(queue, found?.ok ? found.value !== null : null);
  }

  private vpnColumns(): ColumnOf<Row>[] {
    const own = [{ label: 'This connection', tone: 'info' } as const];
    return [
      {
        label: 'Message VPN',
        width: 30,
        hint: 'A connection covers one. Add a connection for each of the others.',
        cell: ({ native }) => ({
          value: native.msgVpnName ?? null,
          badges: native.msgVpnName === this.vpn.name ? own : [],
        }),
      },
      column(['State', 'state']),
      column(['Messages', 'msgSpoolMsgCount', 'count']),
      column(['Spool usage', 'msgSpoolUsage', 'bytes']),
      column(['Quota (MB)', 'maxMsgSpoolUsage', 'count']),
      column(['In', 'rxMsgRate', 'rate']),
      column(['Out', 'txMsgRate', 'rate']),
    ];
  }
}
