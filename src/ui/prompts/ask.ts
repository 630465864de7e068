import * as vscode from 'vscode';
import { cancelled } from '../../core/errors';
import { withoutIcons, withoutLinks } from './plainText';

export interface Choice<T> {
  label: string;
  /** A codicon's name. */
  icon?: string;
  description?: string;
  detail?: string;
  picked?: boolean;
  value: T;
}

export interface Question {
  title?: string;
  prompt: string;
  value?: string;
  placeholder?: string;
  password?: boolean;
  /** Returns what is wrong with the text so far. */
  validate?: (text: string) => string | undefined;
}

type Choices<T> = readonly Choice<T>[] | Promise<readonly Choice<T>[]>;
type Heading = { title?: string; placeholder: string };

/** Every prompt here rejects with `cancelled` when it is dismissed, which ends a command without a word. */
function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw cancelled();
  return answer;
}

async function toItems<T>(choices: Choices<T>): Promise<(vscode.QuickPickItem & { value: T })[]> {
  return (await choices).map(({ label, icon, description, detail, picked, value }) => ({
    label: withoutIcons(label),
    iconPath: icon ? new vscode.ThemeIcon(icon) : undefined,
    description: description && withoutIcons(description),
    detail: detail && withoutIcons(detail),
    picked,
    value,
  }));
}

function toOptions({ title, placeholder }: Heading): vscode.QuickPickOptions {
  return {
    title: title && withoutIcons(title),
    placeHolder: withoutIcons(placeholder),
    matchOnDescription: true,
    ignoreFocusOut: true,
  };
}

export async function pick<T>(choices: Choices<T>, heading: Heading): Promise<T> {
  return answered(await vscode.window.showQuickPick(toItems(choices), toOptions(heading))).value;
}

export async function pickMany<T>(choices: Choices<T>, heading: Heading): Promise<T[]> {
  const items = await vscode.window.showQuickPick(toItems(choices), { ...toOptions(heading), canPickMany: true });
  return answered(items).map((item) => item.value);
}

export async function askText({ title, prompt, value, placeholder, password, validate }: Question): Promise<string> {
  return answered(
    await vscode.window.showInputBox({
      title: title && withoutIcons(title),
      prompt: withoutLinks(prompt),
      value,
      placeHolder: placeholder,
      password,
      ignoreFocusOut: true,
      validateInput: (text) => {
        const problem = validate?.(text);
        return problem && withoutLinks(problem);
      },
    }),
  );
}
