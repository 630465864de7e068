import { chromium } from 'playwright-core';
import { provideChromium } from './editorPrograms.js';

/** A headless page that can reach loopback and these `hosts`, and nothing else. */
export async function openBrowser(hosts = []) {
  const rules = ['MAP * ~NOTFOUND', ...['127.0.0.1', ...hosts].map((host) => `EXCLUDE ${host}`)];
  const args = ['--disable-gpu', '--disable-quic', `--host-resolver-rules=${rules.join(', ')}`];
  const browser = await chromium.launch({ executablePath: await provideChromium(), args });
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    locale: 'en-GB',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  // tsx wraps each named function in a call to __name, also in code that a test sends to the page.
  await context.addInitScript('globalThis.__name = (work) => work');
  context.setDefaultTimeout(30_000);
  return { browser, page: await context.newPage() };
}
