/** Reads the chain of exceptions in a trace of Java, .NET, Node or Python, or in one line of error text. */
import { framesIn, type StackFrame } from './stackTrace';

export interface Thrown {
  /** Its full name, where the text gives one. */
  exception: string | null;
  message: string;
}

export interface Trace {
  /** The line that states the outermost exception. */
  headline: string;
  /** The line that states the innermost, which may be the same. */
  rootLine: string;
  /** Unbroken stretches of frames as they were printed, the root cause's first. */
  stretches: string[];
}

/** One frame, which need not name a file. */
export interface Call {
  method: string;
  frame: StackFrame | null;
  isLibrary: boolean;
}

interface Link {
  line: string;
  stretches: string[];
}

export const longestLine = 1000;

const pythonStart = 'Traceback (most recent call last)';
const causeStart = /^(?:caused by:|\[cause\]:|cause:|--->) *(?!\(Inner Exception|\[CIRCULAR| )/i;
const stated =
  /^(?:Exception in thread "[^"]*" |Unhandled [Ee]xception[.:] |Uncaught )?((?:[A-Za-z_][\w$]*[.+])*[A-Z][\w$`]*)(?: \[\w+\]| \([^)]{1,40}\))?(?:: *(.*))?$/s;
const nested =
  /(?:---> |nested exception is |cause: ?|: )(?=(?:[A-Za-z_]\w*\.)+[A-Z][\w$]*(?:Exception|Error)(?::|$| \())/g;

/** Python prints the exception last, below the innermost frame. */
export const endsWithError = (trace: string): boolean => trace.includes(pythonStart) || /^\s*File "/.test(trace);

const frameSign = /\bat [^\s(.]{1,200}\.[^\s(]{1,400}\(|\\tat |\.[cm]?[jt]sx?:\d+:\d|", line \d/;

/** A quick test, which `readTrace` has to confirm. */
export const mayHoldFrames = (text: string): boolean => text.length > 16 && frameSign.test(text.slice(0, 65_536));

/** A trace may have been escaped for JSON, or put on one line for a header. */
function withLines(text: string): string {
  if (text.includes('\n')) return text;
  if (/\\n(?:\\t| )/.test(text))
    return text.replace(/\\([nrt"\\])/g, (_, code: string) => ({ n: '\n', r: '', t: '\t' })[code] ?? code);
  return text.replace(/\s(?=at [\w$/]+\.[\w$./<>`]+\()/g, '\n\t').replace(/\s(?=Caused by: )/g, '\n');
}

/** Hands over each stretch of frames, and each other line. It cuts no string for a frame, since most lines are frames. */
function walk(
  text: string,
  isPython: boolean,
  onLine: (line: string, isIndented: boolean) => void,
  onFrames: (stretch: string) => void,
) {
  let from = -1;
  for (let at = 0, end; at < text.length; at = end + 1) {
    if ((end = text.indexOf('\n', at)) < 0) end = text.length;
    let start = at;
    for (let code; (code = text.charCodeAt(start)) === 32 || code === 9;) start++;
    const isFrame = isPython
      ? text.startsWith('File "', start) || (from >= 0 && start > at)
      : text.startsWith('at ', start) && (start > at || /^at \S+ ?\(/.test(text.slice(at, at + 400)));
    if (isFrame) {
      if (from < 0) from = at;
      continue;
    }
    if (from >= 0) onFrames(text.slice(from, at));
    from = -1;
    const line = text.slice(start, Math.min(end, start + longestLine)).trimEnd();
    if (line) onLine(line, start > at);
  }
  if (from >= 0) onFrames(text.slice(from));
}

/** Python draws a box round each member of an exception group. This gives the first member as the group's cause. */
function withoutBoxes(text: string): string {
  if (!text.includes('Exception Group Traceback')) return text;
  const [first = ''] = text.split(/^ {0,80}\+-{3}/m, 1);
  const boxes = first.split(/^ {0,80}\+-\+-{3}.*\n/m).reverse();
  return boxes.join('').replace(/^ {0,80}[|+] /gm, '');
}

/** Outermost first. */
function pythonChain(text: string): Link[] {
  const chain: Link[] = [];
  const onLine = (line: string) => void (chain[0] && (chain[0].line ||= line));
  walk(text, true, onLine, (stretch) => chain.unshift({ line: '', stretches: [stretch] }));
  return chain;
}

/** Outermost first. */
function chainOf(text: string): Link[] {
  let link: Link = { line: '', stretches: [] };
  const chain = [link];
  let isSuppressed = false;
  const onLine = (line: string, isIndented: boolean) => {
    const prefix = causeStart.exec(line)?.[0];
    isSuppressed = isIndented && (isSuppressed || line.startsWith('Suppressed: '));
    if (isSuppressed) return;
    if (prefix) chain.push((link = { line: line.slice(prefix.length), stretches: [] }));
    // A log line or a line of source may come before the exception.
    else if (link.stretches.length === 0 && (!link.line || (!statedIn(link.line) && statedIn(line)))) link.line = line;
  };
  walk(text, false, onLine, (stretch) => isSuppressed || link.stretches.push(stretch));
  return chain;
}

export function readTrace(given: string): Trace {
  const text = withLines(given);
  const python = endsWithError(text) ? pythonChain(withoutBoxes(text)) : [];
  const chain = python.length > 0 ? python : chainOf(text);
  const stretches: string[] = [];
  for (const link of chain) stretches.unshift(...link.stretches.slice(0, 20));
  return { headline: chain[0]?.line ?? '', rootLine: chain.at(-1)?.line ?? '', stretches };
}

function statedIn(line: string): Thrown | null {
  const [, exception, message = ''] = stated.exec(line) ?? [];
  return exception && /^[a-z].*\.|(?:Exception|Error|Throwable|Fault)$/.test(exception) ? { exception, message } : null;
}

/** The innermost exception of a line, in which wrappers may quote their causes. `isThrown` says that it heads frames. */
export function thrownIn(line: string, isThrown = false): Thrown {
  let start = 0;
  nested.lastIndex = 0;
  while (nested.test(line)) start = nested.lastIndex;
  const inner = line.slice(start);
  const found = statedIn(inner);
  if (found) return found;
  const [, exception, message = ''] = (isThrown && stated.exec(inner)) || [];
  return exception ? { exception, message } : { exception: null, message: inner };
}

export const shortName = (exception: string): string => exception.slice(exception.lastIndexOf('.') + 1);

const libraryCall = new RegExp(
  [
    String.raw`^(?:javax?|jakarta|jdk|sun|kotlinx?|scala|groovy|reactor|akka|feign|okhttp3|okio|retrofit2|oracle|lombok)\.`,
    String.raw`^org\.(?:apache|springframework|hibernate|eclipse|jboss|wildfly|glassfish|postgresql|mariadb|h2|json|yaml|codehaus|aspectj|slf4j|jooq|messaginghub)\.`,
    String.raw`^com\.(?:sun|fasterxml|google|zaxxer|mysql|mongodb|microsoft|ibm|amazonaws|solacesystems|tibco)\.`,
    String.raw`^(?:io\.(?:netty|micrometer|opentelemetry|quarkus|smallrye|micronaut|vertx|grpc|lettuce|github\.resilience4j)|software\.amazon|tools\.jackson|redis\.clients)\.`,
    String.raw`^(?:System|Microsoft|Newtonsoft|Apache|Amqp|MassTransit|NServiceBus|Npgsql|Polly|Dapper|Castle|AutoMapper|FluentValidation)\.`,
    String.raw`\$\$|\$Proxy\d|^lambda_method`,
  ].join('|'),
);
const libraryPlace =
  /\bnode:|[( ]internal\/|node_modules|(?:site|dist)-packages|[\\/]lib[\\/]python\d|[\\/]Python\d+[\\/]Lib[\\/]|"<|\((?:<anonymous>|native|index \d+)\)/;

/** Innermost first. */
export function callsIn(stretch: string): Call[] {
  const isPython = /^\s*File "/.test(stretch);
  const lines = stretch.split('\n').filter((line) => (isPython ? /^\s*File "/.test(line) : line.trim()));
  return (isPython ? lines.reverse() : lines).slice(0, 200).map((whole) => {
    const line = whole.slice(0, longestLine);
    const named = isPython ? /, in (\S+)/ : /at (?:async |new )?(?:[\w.@-]*\/){0,2}([^\s(/]+)(?: \[as \S+\])? ?\(/;
    const method = named.exec(line)?.[1] ?? '';
    return { method, frame: framesIn(line)[0] ?? null, isLibrary: libraryCall.test(method) || libraryPlace.test(line) };
  });
}
