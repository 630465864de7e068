import { decodeTextFile } from '../../../base/textFile';
import { descendants, readXmlTree } from '../../../base/xmlTree';
import { readAppConfig, readAppSettings } from './appSettings';
import { kindOf } from './fileKinds';
import type { ConfigFile } from './modules';
import { readDotenv, readProperties } from './properties';
import { withProfiles, type Setting } from './setting';
import { readYaml } from './yamlSettings';

const readers: Record<string, (text: string, file: string) => Setting[]> = {
  properties: readProperties,
  json: readAppSettings,
  config: readAppConfig,
};

/** `undefined` for a file of no known name. It throws where the file cannot be parsed. */
export function readConfigFile(file: string, bytes: Uint8Array): ConfigFile | undefined {
  const { kind, profile } = kindOf(file) ?? {};
  if (!kind) return undefined;
  const text = decodeTextFile(bytes);
  if (kind === 'brokerXml')
    return { file, kind, settings: [], acceptors: descendants(readXmlTree(text), 'acceptor', 'transportConnector') };
  if (kind === 'compose') return { file, kind, settings: readYaml(text, file).flat(), acceptors: [] };
  const read = kind === 'dotenv' ? readDotenv : readers[file.slice(file.lastIndexOf('.') + 1)];
  const settings = read?.(text, file) ?? readYaml(text, file).flatMap(withProfiles);
  const inProfile = (setting: Setting): Setting =>
    profile && setting.profiles.length === 0 ? { ...setting, profiles: [profile] } : setting;
  return { file, kind, settings: settings.map(inProfile), acceptors: [] };
}
