/** The engine's questions, asked in a terminal. */
import { QueuescopeError } from '../base/errors';
import type { Confirmation, Host } from '../engine/host';
import type { Terminal } from './terminal';

/** With `yes`, writes are confirmed in advance. It answers no other question. */
export function questions(terminal: Terminal, yes: boolean): Pick<Host, 'prompts' | 'confirm' | 'ask'> {
  const show = (message: string, detail: string) => {
    terminal.tell(message, terminal.err.bold);
    if (detail) terminal.tell(`\n${detail}\n`);
  };
  const agrees = async (label: string) => /^y(es)?$/i.test((await terminal.ask(`${label}? [y/N]`)).trim());

  async function confirm({ message, detail, buttons, ofWrite }: Confirmation) {
    const [first = 'Go on', ...others] = buttons;
    show(message, detail);
    if (ofWrite && yes) return (terminal.tell(`${first}: confirmed by --yes.`), first);
    if (!terminal.canAsk) {
      const nextStep = ofWrite ? 'Add --yes to confirm it.' : 'Run it in a terminal.';
      throw new QueuescopeError('policy', 'Nothing was done, since there is no terminal to ask in.', nextStep);
    }
    if (others.length === 0) return (await agrees(first)) ? first : undefined;
    for (const [index, label] of buttons.entries()) terminal.tell(`  ${index + 1}  ${label}`);
    const answer = (await terminal.ask('Which one? [Enter for none]')).trim();
    return /^y(es)?$/i.test(answer) ? first : buttons[Number(answer) - 1];
  }

  return {
    confirm,
    async ask({ prompt, validate }) {
      for (;;) {
        const answer = await terminal.ask(prompt);
        const problem = answer === '' ? undefined : validate(answer);
        if (problem === undefined) return answer || undefined;
        terminal.warn(problem);
      }
    },
    prompts: {
      ask: ({ prompt, password }) => terminal.ask(`${prompt}:`, { hidden: password }),
      allow: (question, detail) => (show(question, detail), agrees('Allow')),
    },
  };
}
