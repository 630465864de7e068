import { keywords } from './tokens';

/** Any text as a string in a selector. */
export function stringLiteral(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Any property name as a selector must spell it. */
export function identifier(name: string): string {
  const plain = /^[a-z_$][\w$]*$/i.test(name) && !keywords.includes(name.toUpperCase());
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}
