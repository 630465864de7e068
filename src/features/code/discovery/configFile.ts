import { decodeTextFile } from '../../../base/textFile';
import { descendants, readXmlTree } from '../../../base/xmlTree';
import { kindOf } from './fileKinds';
import type { ConfigFile } from './modules';
import { readDotenv, readProperties } from './properties';
import { withProfiles, type Setting } from './setting';
import { readYaml } from './yamlSettings';

/** `undefined` for a file of no known name. It throws where the file cannot be parsed. */
export function readConfigFile(file: string, bytes: Uint8Array): ConfigFile | undefined {
  const { kind, profile } = kindOf(file) ?? {};
  if (!kind) return undefined;
  const text = decodeTextFile(bytes);
  if (kind === 'brokerXml')
    return { file, kind, settings: [], acceptors: descendants(readXmlTree(text), 'acceptor', 'transportConnector') };
  if (kind === 'compose') return { file, kind, settings: readYaml(text, file).flat(), acceptors: [] };
  const settings =
    kind === 'dotenv'
      ? readDotenv(text, file)
      : file.endsWith('.properties')
        ? readProperties(text, file)
        : readYaml(text, file).flatMap(withProfiles);
  const inProfile = (setting: Setting): Setting =>
    profile && setting.profiles.length === 0 ? { ...setting, profiles: [profile] } : setting;
  return { file, kind, settings: settings.map(inProfile), acceptors: [] };
}
