import '@vscode/codicons/dist/codicon.css';
import { html, nothing, render, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { revealControls } from '../../src/base/text';
import type { PanelFrame } from '../../src/model/panel/messages';
import { briefTime } from '../../src/model/view/times';
import { actionBar } from '../shared/actions';
import { badge, clock, link } from '../shared/cell';
import { icon, iconButton } from '../shared/controls';
import '../shared/focus';
import { onHostMessage, remember, send } from '../shared/rpc';
import { remembered } from '../shared/table/columns';
import '../shared/base.css';
import '../shared/table/table.css';
import '../shared/form.css';
import { blocks } from './blocks/blocks';
import './tabs';
import './page.css';

let frame: PanelFrame | undefined;
let busy = false;

function freshness({ readAt, zone }: PanelFrame): TemplateResult {
  const time = readAt === null ? '' : briefTime(readAt, zone);
  return html`<div class="freshness">
    ${time ? html`<span class="muted">Read ${time}</span>` : nothing}
    ${
      busy
        ? iconButton({ label: 'Cancel', icon: 'debug-stop' }, () => send({ type: 'cancel' }))
        : iconButton({ label: 'Refresh', icon: 'refresh' }, () => send({ type: 'refresh' }))
    }
  </div>`;
}

function page(shown: PanelFrame): TemplateResult {
  const { kind, title, crumbs = [], badges, actions, banners = [], tabs: sections, blocks: content } = shown.view;
  return html`<div class="busy ${busy ? 'on' : ''}"></div>
    <header>
      <div class="top">
        ${shown.canGoBack ? iconButton({ label: 'Back', icon: 'arrow-left' }, () => send({ type: 'back' })) : nothing}
        <nav class="crumbs" aria-label="Location">
          ${crumbs.map((crumb) => html`${link(crumb.link, revealControls(crumb.label))}${icon('chevron-right')}`)}
          <span class="muted">${kind}</span>
        </nav>
        ${freshness(shown)}
      </div>
      <div class="title">
        <h1 title=${title}>${revealControls(title)}</h1>
        ${badges?.map(badge)}
        <div class="title-actions">${actionBar(actions)}</div>
      </div>
      ${blocks(banners)}
      ${sections ? html`<nav class="tabs" aria-label="Sections"><qs-tabs .tabs=${sections}></qs-tabs></nav>` : nothing}
    </header>
    ${keyed(shown.key, html`<main aria-busy=${String(busy)} tabindex="-1">${blocks(content)}</main>`)}`;
}

onHostMessage((message) => {
  if (message.type === 'busy') busy = message.busy;
  else {
    frame = message.frame;
    clock.zone = frame.zone;
    remembered.layouts = new Map(frame.layouts);
    remember(frame.saved);
  }
  if (frame) render(page(frame), document.body);
});
send({ type: 'ready' });
