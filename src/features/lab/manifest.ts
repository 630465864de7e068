import { inTreeTitle } from '../../engine/commands/menus';
import type { Manifest } from '../../engine/manifest';
import { walkthrough } from './walkthrough';

const running = 'queuescope.labRunning';
const whileRunning = (group: string) => ({ palette: running, menus: [inTreeTitle(group, running)] });

export const manifest = {
  editorCommands: {
    startLab: {
      title: 'Start Lab',
      description: 'Starts an Artemis with the queues of a small shop.',
      icon: 'beaker',
      menus: [inTreeTitle('9_lab@1', `!${running}`)],
    },
    startClassicLab: {
      title: 'Start Lab with ActiveMQ Classic',
      description: 'Starts the same shop on ActiveMQ Classic.',
      menus: [inTreeTitle('9_lab@2', `!${running}`)],
    },
    copyLabLogin: {
      title: 'Copy Lab Login',
      description: "Copies the lab's addresses, user and password.",
      ...whileRunning('9_lab@2'),
    },
    resetLab: { title: 'Reset Lab', description: 'Starts the lab afresh.', ...whileRunning('9_lab@3') },
    stopLab: { title: 'Stop Lab', description: 'Stops the lab.', icon: 'beaker-stop', ...whileRunning('9_lab@4') },
    getStarted: { title: 'Get Started', description: 'Opens the walkthrough.', menus: [inTreeTitle('9_lab@9')] },
    showInLab: { title: 'Show in Lab', description: 'Opens a page of the lab, which it starts first.', unlisted: true },
  },
  contributes: { walkthroughs: [walkthrough] },
} satisfies Manifest;
