import type { SourceFile, SourceRange } from './source';

export interface Parameter {
  /** `undefined` for one that is taken apart, or that gathers the rest. */
  name: string | undefined;
  usual: SourceRange | undefined;
  code: string;
}

/** `start` is its opening bracket, and `end` the end of its body. */
export interface FunctionRange extends SourceRange {
  /** A constructor has the name of its class. */
  name: string;
  /** The last class that is declared before it. */
  owner: string | undefined;
  /** Just after its parameters. */
  body: number;
}

const statements = /^(?:if|for|foreach|while|switch|catch|try|using|lock|synchronized|when|with)$/;
const nameBefore =
  /(?<=(new\s+[\w.]*?|fun\s+|def\s+)?(?<![\w$])([\w$]*)(?:<\w+>)?(?: ?[=:] ?(?:async ?)?(?:function)?)? ?)/y;
const bodyAfter = /\s*(?:(?::|throws\b)[^;{}=]{0,200})?(?:=>\s*)?\{/y;

function at(pattern: RegExp, code: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(code);
}

/** Python's function ends at the next line that is indented no further. */
function endOfBlock(code: string, start: number, body: number): number {
  const line =
    code
      .slice(Math.max(0, start - 300), start)
      .split(/[\r\n]/)
      .at(-1) ?? '';
  return at(new RegExp(String.raw`[\r\n][ \t]{0,${line.search(/\S|$/)}}\S`, 'g'), code, body)?.index ?? code.length;
}

/** The functions of a file that have a body, outer ones first. */
export function functionsOf({ code, language }: SourceFile): FunctionRange[] {
  const closing = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[(){}]/g)) {
    if (bracket === '(' || bracket === '{') open.push(index);
    else closing.set(open.pop() ?? -1, index);
  }
  const found: FunctionRange[] = [];
  let owner: string | undefined;
  for (const { 1: declared, index: start } of code.matchAll(/\bclass (\w+)|\(/g)) {
    owner = declared ?? owner;
    const body = (closing.get(start) ?? -1) + 1;
    if (declared || body === 0) continue;
    const block = language === 'python' ? undefined : at(bodyAfter, code, body);
    if (block === null) continue;
    const [, keyword = '', name = ''] = at(nameBefore, code, start) ?? [];
    const needsKeyword = language === 'python' || language === 'kotlin';
    if (keyword.startsWith('new') || statements.test(name) || (needsKeyword && !keyword)) continue;
    const end = block ? (closing.get(body + block[0].length - 1) ?? code.length) : endOfBlock(code, start, body);
    found.push({ name: /^(?:__init__|constructor)$/.test(name) ? (owner ?? '') : name, owner, start, body, end });
  }
  return found;
}

export function parametersOf(source: SourceFile, { start }: FunctionRange): Parameter[] {
  const typeFirst = source.language === 'java' || source.language === 'csharp';
  return source.split(start + 1, ',').flatMap((span): Parameter[] => {
    const code = source.codeOf(span);
    // The comma of `Map<A, B> name` splits a parameter in two.
    const isPart = typeFirst ? /<[^>]*$/.test(code) : /^[^<=]*>/.test(code);
    if (isPart || /^(?:self|cls|\*|\/)$/.test(code)) return [];
    const sign = source.endOf(span.start, '=', span.end);
    const head = source.codeOf({ start: span.start, end: sign }).trim();
    const name = (typeFirst ? /(?<!\.\.\. ?)\b(\w+)$/ : /^(?:(?:private|public|readonly) )*([\w$]+)\??\s*(?::|$)/).exec(
      head,
    )?.[1];
    return [{ name, code, usual: sign < span.end ? source.trimmed({ start: sign + 1, end: span.end }) : undefined }];
  });
}
