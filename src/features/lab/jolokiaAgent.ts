import path from 'node:path';

const version = '2.6.0';

export const agentArtifact = `org.jolokia:jolokia-agent-jvm:${version}:jar:javaagent`;

type Value = string | number | boolean | null;

/** `port`, `user` and `password`, and any other option of the agent. `null` leaves one out. */
export type AgentSettings = Record<string, Value>;

export function propertiesText(entries: [string, Value][]): string {
  return entries
    .flatMap(([key, value]) => (value === null ? [] : [`${key}=${String(value).replaceAll('\\', '\\\\')}\n`]))
    .join('');
}

/** The text of `etc/jolokia.txt`. */
export function agentOptions(settings: AgentSettings): string {
  return propertiesText(Object.entries({ host: '127.0.0.1', discoveryEnabled: false, ...settings }));
}

export function agentArgument(libraries: string): string {
  return `-javaagent:${path.join(libraries, `jolokia-agent-jvm-${version}-javaagent.jar`)}=config=etc/jolokia.txt`;
}
