import * as vscode from 'vscode';
import { cancelled } from '../../base/errors';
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

export interface TextQuestion {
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

/** Every prompt here rejects with `cancelled` when it is dismissed, which ends a command silently. */
async function answered<T>(answer: T | undefined): Promise<T> {
  if (answer === undefined) throw cancelled();
  // A page that opened the prompt gets the focus back a moment later, and would take it from the next prompt.
  await new Promise((resolve) => setTimeout(resolve, 100));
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
  return (await answered(await vscode.window.showQuickPick(toItems(choices), toOptions(heading)))).value;
}

export async function pickMany<T>(choices: Choices<T>, heading: Heading): Promise<T[]> {
  const items = await vscode.window.showQuickPick(toItems(choices), { ...toOptions(heading), canPickMany: true });
  return (await answered(items)).map((item) => item.value);
}

export async function askText(question: TextQuestion): Promise<string> {
  const { title, prompt, value, placeholder: placeHolder, password, validate } = question;
  const validateInput = (text: string) => {
    const problem = validate?.(text);
    return problem && withoutLinks(problem);
  };
  const texts = { title: title && withoutIcons(title), prompt: withoutLinks(prompt), value, placeHolder };
  return answered(await vscode.window.showInputBox({ ...texts, password, validateInput, ignoreFocusOut: true }));
}

/** Shows each list of choices as it arrives, so that a slow one holds up no other. None of them may reject. */
export function pickAsTheyCome<T>(lists: readonly Promise<readonly Choice<T>[]>[], heading: Heading): Promise<T> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { value: T }>();
  const { title, placeHolder } = toOptions(heading);
  Object.assign(picker, { title, placeholder: placeHolder, matchOnDescription: true, busy: true });
  let open = true;
  const arrivals = lists.map(async (list) => {
    const items = await toItems(list);
    if (open) picker.items = [...picker.items, ...items];
  });
  void Promise.all(arrivals).then(() => open && (picker.busy = false));
  return new Promise<T>((resolve, reject) => {
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0].value));
    picker.onDidHide(() => reject(cancelled()));
    picker.show();
  }).finally(() => {
    open = false;
    picker.dispose();
  });
}
