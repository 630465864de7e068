const variable = /\$\{env:([^}]+)\}/g;

export type Variables = Readonly<Record<string, string | undefined>>;

export function variablesIn(text: string | undefined): string[] {
  return [...(text ?? '').matchAll(variable)].map(([, name = '']) => name);
}

export function hasVariable(text: string): boolean {
  return variablesIn(text).length > 0;
}

/** A variable that is not set stays as it is written. */
export function expand(text: string, values: Variables): string {
  return text.replace(variable, (written, name: string) => values[name] ?? written);
}
