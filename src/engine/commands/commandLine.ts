/** A command as it is typed in a terminal. */
import { invalid } from '../../base/errors';
import { revealControls } from '../../base/text';

export type Shell = 'posix' | 'powershell';

export const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** A backslash stays outside the quotes, since fish reads one inside them. PowerShell takes curly quotes for straight ones. */
function quoted(text: string, shell: Shell): string {
  if (/^[A-Za-z\d][\w./:-]*$/.test(text) && (shell === 'posix' || !/^\d.*\D/.test(text))) return text;
  if (shell === 'powershell') return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  return `'${text.replace(/['\\]/g, String.raw`'\$&'`)}'`;
}

export function commandLine(name: string, args: Record<string, unknown>, shell: Shell): string {
  const words = Object.entries(args).flatMap(([key, given]) =>
    [given].flat().flatMap((value: unknown) => {
      const flag = `--${kebab(key)}`;
      if (value === undefined || value === null) return [];
      if (value === true) return [flag];
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      if (revealControls(text.replaceAll('\n', '')) !== text.replaceAll('\n', ''))
        throw invalid(`The value of ${flag} holds a control character, which is not safe to paste into a terminal.`);
      return text.startsWith('-') ? [quoted(`${flag}=${text}`, shell)] : [flag, quoted(text, shell)];
    }),
  );
  return ['queuescope', kebab(name), ...words].join(' ');
}
