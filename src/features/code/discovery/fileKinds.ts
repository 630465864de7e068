/** `properties` is a Java properties file that the application reads itself, such as jndi.properties. */
export type FileKind = 'application' | 'properties' | 'appsettings' | 'dotenv' | 'compose' | 'brokerXml';

export const configurationGlob = `**/{${[
  'application*.yml,application*.yaml,*.properties',
  'appsettings*.json,App.config,app.config,Web.config,web.config',
  '.env,.env.*,*compose*.yml,*compose*.yaml,broker.xml,activemq.xml',
].join(',')}}`;

/** What a package manager fetched. It is never searched. */
export const fetchedGlob = '**/{node_modules,.git,.gradle,.venv,venv,site-packages}/**';

/** A larger file is taken to be generated, and is not read. */
export const largestFileBytes = 1024 * 1024;

const kinds: [FileKind, RegExp][] = [
  ['application', /^(?:application|microprofile-config)(?:-(.+))?\.(?:ya?ml|properties)$/],
  // Not translations, nor the settings of logging, builds and logins.
  [
    'properties',
    /^(?!messages|log|gradle|maven|.*(?:users|roles|groups|credentials)|.*_[a-z]{2}(?:_[A-Z]{2})?\.).*\.properties$/,
  ],
  ['appsettings', /^(?:appsettings(?:\.(.+))?\.json|(?:[Aa]pp|[Ww]eb)\.config)$/],
  // .env.local holds always, and an example is all that a fresh clone has.
  ['dotenv', /^\.env(?:\.(?:local|example|sample|template|dist)|\.(.+?)(?:\.local)?)?$/],
  ['compose', /compose.*\.ya?ml$/],
  ['brokerXml', /^(?:broker|activemq)\.xml$/],
];

export const nameOf = (file: string): string => file.slice(file.lastIndexOf('/') + 1);
export const folderOf = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);

export function kindOf(file: string): { kind: FileKind; profile: string | undefined } | undefined {
  const [kind, pattern] = kinds.find(([, pattern]) => pattern.test(nameOf(file))) ?? [];
  const profile = pattern?.exec(nameOf(file))?.[1];
  return kind && { kind, profile: kind === 'appsettings' ? profile?.toLowerCase() : profile };
}

/** The folder of the project that a file configures, with its closing slash. */
export function moduleOf(file: string): string {
  return folderOf(file).replace(/(?<=^|\/)(?:src\/\w+\/resources\/.*|(?:resources|config)\/)$/, '');
}

export const isForTests = (file: string): boolean => /(^|\/)src\/test\//.test(file);
