import { compact } from '../../../base/compact';
import { rich } from '../../../model/view/cells';
import type { Block } from '../../../model/panel/view';
import type { Page } from '../../../workbench/panels/page';
import { banner } from '../../../workbench/panels/parts';
import { tailService } from '../tails';
import type { BodyTabs } from '../../bodies/ui';
import { bodyBlocks, fieldsBlock, followSchemas, headerBlock, producersFirst, titleOf } from '../../browse/ui';

/** A tail's copy of a message. It is on no queue, so it can only be viewed. */
export function tailMessagePage(tabs: BodyTabs): Page {
  return {
    id: 'tailMessage',
    identity: ['address', 'ref'],
    beside: true,
    local: true,
    heading: (route) => ({ kind: 'Message', title: `Message to ${route.address}` }),
    initialState: () => ({}),
    follow: followSchemas,

    async render(page) {
      const { address = '', ref = '' } = page.route;
      const shown = await page.keep('message', null, () => page.engine.get(tailService).open(page.scope, address, ref));
      const { message, row, notice, masked } = shown;
      // The row's id is its number in the tail, and the delivery count is that of our own copy.
      const headers = headerBlock(message, { ...row, brokerId: '' }, { ...message, deliveryCount: null }, (facts) =>
        facts.filter(({ cell }) => (rich(cell).value ?? '') !== ''),
      );
      return {
        kind: 'Message seen by a tail',
        title: titleOf(row, message),
        crumbs: [{ label: address, link: { page: 'address', address } }],
        badges: masked
          ? [{ label: 'Masked', tone: 'info', icon: 'eye-closed', hint: 'You have no "content" access here.' }]
          : [],
        blocks: compact<Block>(
          notice !== null && banner('warning', notice),
          ...(await bodyBlocks(page, tabs, shown)),
          fieldsBlock('Properties', producersFirst(message.properties)),
          headers,
          message.annotations.length > 0 && fieldsBlock('Annotations', message.annotations),
        ),
      };
    },
  };
}
