import { visit } from 'jsonc-parser';
import { descendants, readXmlTree } from '../../../base/xmlTree';
import { unparsable, type Setting } from './setting';

/** .NET's appsettings.json, as dotted keys. It may have comments and trailing commas. */
export function readAppSettings(text: string, file: string): Setting[] {
  const settings: Setting[] = [];
  visit(
    text,
    {
      onLiteralValue(value: string | number | boolean | null, _offset, _length, line, _column, path) {
        settings.push({ key: path().join('.'), value: String(value ?? ''), file, line, profiles: [] });
      },
      onError(_error, _offset, _length, line) {
        throw unparsable('JSON', line);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return settings;
}

/** The `<appSettings>` of .NET Framework's App.config and Web.config. */
export function readAppConfig(text: string, file: string): Setting[] {
  return descendants(readXmlTree(text), 'appSettings')
    .flatMap(({ children }) => children)
    .flatMap(({ attributes, line }) => {
      const [key, value] = ['key', 'value'].map((name) => attributes.get(name)?.value);
      return key && value !== undefined ? [{ key, value, file, line: line - 1, profiles: [] }] : [];
    });
}
