import type { ConnectionProfile } from '../../model/connection/profile';
import { labKinds, labs } from './kinds';

const showInLab = (args: object) => `command:queuescope.showInLab?${encodeURIComponent(JSON.stringify([args]))}`;

/** A step is done once its button is pressed, unless it names other events. */
function step(id: string, title: string, text: string, [button, link]: [string, string], events = [`onLink:${link}`]) {
  const media = { markdown: `media/walkthrough/${id}.md` };
  return { id, title, description: `${text}\n[${button}](${link})`, media, completionEvents: events };
}

/** The connection of the lab that runs: this window's, or else the one that `npm start` began at `outer`. */
export function runningLab(all: readonly ConnectionProfile[], outer: string | undefined) {
  const profile = all.find(({ source }) => source === 'lab') ?? all.find(({ location }) => location === outer);
  const kind = labKinds.find((each) => each === profile?.kind);
  return profile && kind && { connection: profile.id, deadLetters: labs[kind].deadLetters };
}

export const walkthrough = {
  id: 'start',
  title: 'Get Started with Queuescope',
  description: 'Start a real broker, and find out why messages wait or fail.',
  steps: [
    step(
      'lab',
      'Start the lab',
      'A real Artemis on this machine, filled with the queues of a small shop. It needs Java 17 and Maven.',
      ['Start Lab', showInLab({ page: 'broker' })],
      ['onContext:queuescope.labRunning', `onLink:${showInLab({ page: 'broker' })}`],
    ),
    step('read', 'Read a queue', 'Look at the waiting orders. Looking takes nothing from a queue.', [
      'Open orders',
      showInLab({ queue: 'orders' }),
    ]),
    step(
      'diagnose',
      'Learn why a listener is silent',
      'A consumer is attached to shipping, and yet its messages wait.',
      ['Diagnose shipping', showInLab({ page: 'diagnosis', queue: 'shipping' })],
    ),
    step(
      'failures',
      'Learn why messages fail',
      'Over a hundred dead letters have only a few causes. Click the line of code under the largest.',
      ['Find the Causes', showInLab({ deadLetters: true, triage: true })],
    ),
    step(
      'retry',
      'Retry one cause',
      'Press Retry on a group. Its messages go back to the queue where they failed, and the others stay.',
      ['Open the Failures', showInLab({ deadLetters: true, tab: 'failures' })],
    ),
    step(
      'connect',
      'Connect your own broker',
      "Queuescope offers the brokers that your project's files name, and shows each queue's state above the code that uses it.",
      ['Add Connection', 'command:queuescope.addConnection'],
      ['onCommand:queuescope.addConnection', 'onCommand:queuescope.connectToFound'],
    ),
  ],
};
