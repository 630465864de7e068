import { auditEntrySchema } from '../../engine/audit/entry';
import { defineCommand, scopeOf } from '../../engine/commands/command';
import { inJobsTitle } from '../../engine/commands/menus';
import { listOfRows } from '../../engine/commands/results';
import { once } from '../../engine/reads/once';
import { completenessOf, coverageOf } from '../../model/coverage';
import { plural } from '../../base/text';

export const readAudit = defineCommand({
  name: 'readAudit',
  title: 'Show Audit Trail',
  description: 'Lists who read or changed what.',
  icon: 'book',
  menus: [inJobsTitle('navigation@3')],
  local: true,
  arguments: {},
  result: listOfRows(auditEntrySchema),
  async run(args, { engine: { audit, registry }, caller }) {
    const only = args.connectionId === undefined ? args.connection : registry.byId(args.connectionId).name;
    const { entries, unreadable } = await once(caller, ['audit'], () => audit.read());
    const rows = entries.filter((entry) => only === undefined || entry.connection === only);
    // The trail outlives a connection, but a misspelt name must not pass for a clean record.
    if (only !== undefined && rows.length === 0) scopeOf(args, registry);
    const gap = unreadable > 0 && `${plural(unreadable, 'line')} of the trail could not be read.`;
    return { rows, ...completenessOf(coverageOf(gap)) };
  },
});
