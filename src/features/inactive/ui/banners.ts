import { isKind } from '../../../base/errors';
import type { Drawing, ActionProvider } from '../../../workbench/panels/page';
import type { Offered } from '../../../workbench/panels/slots';
import { listsOf, estimateFor } from './treeMarks';
import { ruleText, windowSentence } from './words';
import { forecastService } from '../service';

/** What was not at risk is looked at again this often, since a forecast covers the whole broker. */
const keptForMs = 15_000;

async function riskBanner(page: Drawing, subject: Parameters<typeof estimateFor>[1]): Promise<Offered['banners']> {
  const { scope, caller } = page;
  const { forecasts } = page.engine.get(forecastService);
  let forecast = forecasts.peek(scope);
  const last = estimateFor(forecast, subject);
  const goodForMs = last && last.verdict !== 'at-risk' && page.cause !== 'refresh' ? keptForMs : page.maxAgeMs;
  if (!forecast || Date.now() - forecast.readAt >= goodForMs) {
    forecast = await forecasts.read(scope, caller, listsOf(await page.snapshot()));
  }
  const estimate = estimateFor(forecast, subject);
  if (estimate?.verdict !== 'at-risk') return [];
  const text = [
    `This ${estimate.kind} is at risk of removal.`,
    estimate.reason,
    windowSentence(estimate, Date.now()),
    `The rule is ${ruleText(estimate)}.`,
  ];
  const actions = [page.action({ label: 'Show Forecast' }, () => page.go({ page: 'inactive' }))];
  return [{ type: 'banner', tone: 'warning', text: text.filter(Boolean).join(' '), actions }];
}

export const offerForecast: ActionProvider = async (slot, page) => {
  if (slot.at !== 'broker' && slot.at !== 'queue' && slot.at !== 'address') return { actions: [] };
  try {
    if (!(await page.engine.get(forecastService).forecasts.isOffered(page.scope, page.caller))) return { actions: [] };
    if (slot.at === 'broker') {
      return {
        actions: [
          page.action({ label: 'Inactive Destinations', icon: 'clock', look: 'menu' }, () =>
            page.go({ page: 'inactive' }),
          ),
        ],
      };
    }
    const inUse =
      slot.at === 'queue'
        ? slot.queue.consumerCount
        : slot.address.queueCount && !slot.address.routingTypes.includes('multicast');
    return { actions: [], banners: inUse ? [] : await riskBanner(page, slot) };
  } catch (error) {
    // The page is of use without its forecast, and the forecast's own page says what is wrong.
    if (isKind(error, 'cancelled', 'internal')) throw error;
    return { actions: [] };
  }
};
