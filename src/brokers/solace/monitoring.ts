import type { Monitoring } from '../../model/capabilities/monitoring';
import { settle } from '../../base/errors';
import { gridOf, type ColumnOf } from '../../model/view/cells';
import { nativeColumn, nativeFacts } from '../../model/view/layout';
import { detailOfSize, type Native, numberIn, textIn } from '../native';
import { endpointKinds, findEndpoint, kindOf, pathOf, requiredIn } from './endpoints';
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

function vpnColumns(vpn: Vpn): ColumnOf<Row>[] {
  const own = [{ label: 'This connection', tone: 'info' } as const];
  return [
    {
      label: 'Message VPN',
      width: 30,
      hint: 'A connection covers one. Add a connection for each of the others.',
      cell: ({ native }) => ({
        value: native.msgVpnName ?? null,
        badges: native.msgVpnName === vpn.name ? own : [],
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

const subscriptionColumns = [
  { ...column(['Topic', 'subscriptionTopic', 'code']), width: 40 },
  column(['Added by management', 'createdByManagement', 'text', 'Rather than by a client']),
];

export const solaceMonitoring = (vpn: Vpn): Monitoring => ({
  layout,
  queueDetails: (queues) =>
    Promise.resolve(queues.map(({ native }) => detailOfSize(numberIn(native, 'msgSpoolUsage')))),
  listings: [
    {
      id: 'vpns',
      title: 'Message VPNs',
      empty: 'This login may not list message VPNs.',
      read: async (signal) => gridFrom(vpnColumns(vpn), await vpn.semp.all(['msgVpns'], signal), 'msgVpnName'),
    },
  ],
  queueListings: [
    {
      id: 'subscriptions',
      title: 'Subscriptions',
      empty: 'It subscribes to no topic, and gets only what is sent to the queue itself.',
      appliesTo: (queue) => kindOf(queue) === endpointKinds.queue,
      async read(queue, signal) {
        const rows = await vpn.semp.all(pathOf(vpn, queue, 'subscriptions'), signal);
        return gridFrom(subscriptionColumns, rows, 'subscriptionTopic');
      },
    },
  ],

  async overview(signal) {
    const { name, accessLevel, sempVersion } = vpn;
    const native = await readVpn(vpn, signal);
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
  },

  async sheet(queue, signal) {
    const dead = textIn(queue.native, 'deadMsgQueue');
    const found = dead === null ? undefined : await settle(findEndpoint(vpn, endpointKinds.queue, dead, signal));
    return sheetOf(queue, found?.ok ? found.value !== null : null);
  },
});
