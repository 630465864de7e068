import * as vscode from 'vscode';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { notFound } from '../../../base/errors';
import { linkQuery, readLink } from '../link';
import { clip } from '../../../base/text';
import { pickConnection } from '../../../workbench/commands/pickers';
import type { Workbench } from '../../../workbench/workbench';
import { askText } from '../../../workbench/prompts/ask';
import { inform, showError } from '../../../workbench/prompts/notify';

/** A link holds no address to dial, so it can lead only to a connection that this editor already has. */
async function connectionNamed(name: string, all: ConnectionProfile[]): Promise<ConnectionProfile> {
  const named = all.filter((profile) => profile.name === name);
  if (named.length > 0) return pickConnection(named);
  throw notFound(
    `The link is for the connection "${clip(name, 100)}", which this window does not have.`,
    'Open the repository that declares it, or add a connection of that name.',
  );
}

/** Copy Link, and the opening of such links. */
export function addLinks({ commands, context, panels, engine, stubs }: Workbench): void {
  const open = async ({ path, query }: vscode.Uri) => {
    const { connection, node, scope, queue, address } = readLink(path, query);
    const { id } = await connectionNamed(connection, engine.registry.list());
    const page = queue ? { page: 'queue', queue, scope } : address ? { page: 'address', address } : { page: 'broker' };
    panels.open({ ...page, connection: id, node });
  };

  commands.add('copyLink', async (call) => {
    const { activeRoute } = panels;
    // From the palette, it is the page in front that is meant.
    if (Object.keys(call.args).length === 0 && activeRoute?.connection !== undefined) {
      const { connection: connectionId, node, scope, queue, address } = activeRoute;
      Object.assign(call.args, { connectionId, node, scope, queue, address });
    } else if (Object.keys(call.args).length === 0) await call.queue();
    const { connection, node, queueScope: scope } = await call.scope();
    const { name } = engine.registry.byId(connection);
    const queue = call.text('queue');
    const address = queue === undefined ? call.text('address') : undefined;
    // No system opens the scheme of an editor in a browser.
    const scheme = vscode.env.uiKind === vscode.UIKind.Desktop ? vscode.env.uriScheme : 'vscode';
    const link = `${scheme}://${context.extension.id}/open?${linkQuery({ connection: name, node, scope, queue, address })}`;
    await vscode.env.clipboard.writeText(link);
    if (!call.quiet)
      void inform(
        `Copied a link to ${queue ?? address ?? name}. It opens for anyone who has the connection "${name}".`,
      );
    return { link };
  });

  commands.add('openLink', async (call) => {
    const question = {
      prompt: 'Paste a link that Copy Link made.',
      placeholder: `vscode://${context.extension.id}/open?…`,
    };
    await open(
      vscode.Uri.parse((await call.ask('link', () => askText(question))).trim().replace(/^[^:]*:/, 'vscode:')),
    );
  });

  stubs.openUri = (uri) => void open(uri).catch(showError);
}
