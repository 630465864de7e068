import type { Listing } from '../../model/capabilities/monitoring';
import { column, gridOf, queueLink, type Cell, type ColumnOf } from '../../model/view/cells';
import { Fields } from './fields';
import { isOwn } from './inventory';
import type { ArtemisNode } from './node';
import { readList } from './pagedList';
import { readAllFigures } from './figures';
import { javaTime } from './javaDates';

const connectionColumns: ColumnOf<Fields>[] = [
  { label: 'Connection', format: 'code', cell: (row) => row.text('connectionID'), width: 10 },
  { label: 'Client id', cell: (row) => row.text('clientID'), width: 20 },
  { label: 'User', cell: (row) => row.text('users'), width: 10 },
  { label: 'Protocol', cell: (row) => row.text('protocol'), width: 8 },
  { label: 'From', cell: (row) => row.text('remoteAddress'), width: 18 },
  { label: 'Sessions', format: 'count', cell: (row) => row.number('sessionCount') },
  column('Since', (row) => javaTime(row.text('creationTime')), { format: 'time' }),
];

const bridgeAttributes = [
  'Name',
  'QueueName',
  'ForwardingAddress',
  'FilterString',
  'Started',
  'Connected',
  'MessagesPendingAcknowledgement',
  'MessagesAcknowledged',
];

function bridgeState(row: Fields): Cell {
  if (row.flag('Started') === false) return { value: 'Stopped', tone: 'warning' };
  const connected = row.flag('Connected');
  return connected === false ? { value: 'Not connected', tone: 'warning' } : connected ? 'Connected' : 'Started';
}

const bridgeColumns: ColumnOf<Fields>[] = [
  { label: 'Bridge', cell: (row) => row.text('Name'), width: 18 },
  { label: 'From queue', cell: (row) => queueLink(row.text('QueueName')), width: 18 },
  { label: 'To address', hint: 'On the other broker', cell: (row) => row.text('ForwardingAddress'), width: 18 },
  { label: 'State', cell: bridgeState, width: 14 },
  { label: 'Filter', format: 'code', cell: (row) => row.text('FilterString'), width: 16 },
  { label: 'In flight', format: 'count', cell: (row) => row.number('MessagesPendingAcknowledgement') },
  { label: 'Forwarded', format: 'count', cell: (row) => row.number('MessagesAcknowledged') },
];

export function listingsOf(node: ArtemisNode): Listing[] {
  const { management } = node;
  return [
    {
      id: 'connections',
      title: 'Connections',
      empty: 'No client is connected.',
      read: async (signal) => {
        const rows = (await readList(management, 'Connections', undefined, signal)).filter((row) => !isOwn(row));
        return gridOf(connectionColumns, rows, (row) => row.required('connectionID'));
      },
    },
    {
      id: 'bridges',
      title: 'Bridges',
      empty: 'This broker has no bridges.',
      read: async (signal) => {
        const rows = (await readAllFigures(node, 'bridge', bridgeAttributes, signal)).map(
          (row) => new Fields(row.attributes),
        );
        return gridOf(bridgeColumns, rows, (row) => row.required('Name'));
      },
    },
  ];
}
