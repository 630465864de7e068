import { notFound, toQueuescopeError } from '../../base/errors';
import type { FormField } from '../../model/view/form';
import { askText, pick, pickMany, type TextQuestion } from '../prompts/ask';
import { setting } from '../settings';
import { readMoment } from './answers';

/** Asks until `read` takes the answer. A blank one gives `undefined`. */
export async function askOptional<T>(question: TextQuestion, read: (text: string) => T): Promise<T | undefined> {
  const validate = (text: string) => {
    try {
      return void (text.trim() && read(text));
    } catch (error) {
      return toQueuescopeError(error).message;
    }
  };
  const answer = await askText({ ...question, validate });
  return answer.trim() ? read(answer) : undefined;
}

/** Whether a field is quicker to answer in a prompt than on a page. */
export function fitsPrompt({ kind, within }: FormField): boolean {
  return within === undefined && ['time', 'choice', 'choices'].includes(kind);
}

export async function askField(title: string, field: FormField): Promise<unknown> {
  const { label, hint, current, descriptions } = field;
  if (field.kind === 'time') {
    const prompt = `${label}: 15 min ago, 14:30 or 2026-03-01 14:30. ${hint ? `${hint}.` : ''}`;
    const read = (text: string) => new Date(readMoment(text, 'back', setting('timeZone'))).toISOString();
    return askOptional({ title, prompt }, read);
  }
  const choices = (field.choices ?? []).map((value) => ({
    label: value,
    description: descriptions?.[value],
    picked: Array.isArray(current) && current.includes(value),
    value,
  }));
  if (choices.length === 0) throw notFound(`${title}: there is no ${label.toLowerCase()}.`);
  return (field.kind === 'choices' ? pickMany : pick)(choices, { title, placeholder: label });
}
