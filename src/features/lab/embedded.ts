/** What every embedded broker has: the Jolokia agent, an `etc` folder and a class path. */
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';

const version = '2.6.0';

/** The agent, and a logger that writes to the console. */
export const sharedArtifacts = [
  'org.slf4j:slf4j-simple:2.0.17',
  `org.jolokia:jolokia-agent-jvm:${version}:jar:javaagent`,
];

type Value = string | number | boolean | null;

/** `port`, `user` and `password`, and any other option of the agent. `null` leaves one out. */
export type AgentSettings = Record<string, Value>;

export function propertiesText(entries: [string, Value][]): string {
  return entries
    .flatMap(([key, value]) => (value === null ? [] : [`${key}=${String(value).replaceAll('\\', '\\\\')}\n`]))
    .join('');
}

/**
 * Writes an instance's `etc` folder, with the agent's options. Passwords go in files that only the owner can read, as a
 * process's arguments are open to every user.
 */
export async function writeEtc(folder: string, agent: AgentSettings, files: Record<string, string>): Promise<void> {
  const options = propertiesText(Object.entries({ host: '127.0.0.1', discoveryEnabled: false, ...agent }));
  await mkdir(path.join(folder, 'etc'), { recursive: true, mode: 0o700 });
  for (const [name, text] of Object.entries({ ...files, 'jolokia.txt': options })) {
    await writeFile(path.join(folder, 'etc', name), text, { mode: 0o600 });
  }
}

/** The JVM's arguments that load the agent and the jars, for a process that works in the instance's folder. */
export function jvmArguments(libraries: string, classPath: string[] = []): string[] {
  return [
    `-javaagent:${path.join(libraries, `jolokia-agent-jvm-${version}-javaagent.jar`)}=config=etc/jolokia.txt`,
    '-Djava.net.preferIPv4Stack=true',
    '-cp',
    [path.join(libraries, '*'), ...classPath].join(path.delimiter),
  ];
}
