import assert from 'node:assert/strict';
import { window, workspace } from '../../support/editorStandIn.js';
import '../../support/panels.js';
import { productFor } from '../../support/product.js';

describe('renaming a connection in the wizard', () => {
  const restores = [];
  function replace(holder, name, value) {
    const before = holder[name];
    holder[name] = value;
    restores.push(() => (holder[name] = before));
  }
  afterEach(() => restores.splice(0).forEach((restore) => restore()));

  for (const home of ['The shared entry', 'My override']) {
    it(`renames its personal override too, and keeps its favourites, from "${home}"`, async () => {
      const { runEditWizard } = await import('../../../src/features/connections/ui/editWizard.ts');
      const { PersonalStore, SharedStore } = await import('../../../src/features/connections/ui/stores.ts');
      const texts = {
        shared: JSON.stringify({ connections: [{ name: 'shop', managementUrl: 'http://127.0.0.1:1' }] }),
        personal: JSON.stringify({ connections: [{ name: 'shop', readOnly: true }] }),
      };
      const product = productFor(texts.shared, { drivers: [] });
      restores.push(product.dispose);
      const load = () => product.load(texts.shared, JSON.parse(texts.personal));
      load();
      const { registry, preferences } = product.engine;
      await preferences.setFavourite(product.scope.connection, 'orders', true);

      for (const [key, { prototype }] of Object.entries({ shared: SharedStore, personal: PersonalStore }))
        replace(prototype, 'edit', async (change) => ((texts[key] = change(texts[key])), load()));
      replace(workspace, 'workspaceFolders', [{ uri: { fsPath: registry.list()[0].folder.path } }]);
      replace(workspace, 'asRelativePath', String);
      replace(window, 'showQuickPick', async (items) =>
        (await items).find(({ label }) => [home, 'Name'].includes(label)),
      );
      replace(window, 'showInputBox', async () => 'store');
      await runEditWizard(registry.connection(product.scope.connection), registry);

      assert.deepEqual(
        registry.list().map(({ name, policy }) => [name, policy]),
        [['store', 'read-only']],
      );
      assert.deepEqual([...preferences.favourites(product.scope.connection)], ['orders']);
    });
  }
});
