/** Who may import what, as an ESLint rule. docs/architecture.md has the same as a table. */
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

const pure = ['base', 'model'];
/** The folders that each may import beside its own. The files directly in src/ put the product together, and may import any. */
const layers = {
  base: [],
  model: ['base'],
  transport: pure,
  brokers: [...pure, 'transport'],
  engine: pure,
  startup: pure,
  workbench: [...pure, 'engine', 'startup'],
  features: [...pure, 'transport', 'engine', 'startup', 'workbench'],
  cli: [...pure, 'engine', 'features'],
  webviews: pure,
};

const layerOf = (file) => /^(?:src\/)?(\w+)\//.exec(file.replace(/^src\/[^/]*$/, ''))?.[1];
const featureOf = (file) => /^src\/features\/(\w+)(?:\/|$)/.exec(file)?.[1];
const inEditor = /^src\/(extension|product|startup\/.*|workbench\/.*|features\/(screens|triggers|\w+\/ui(\/.*)?))$/;
const sessions = /^src\/engine\/connections\/(sessions|scopedSessions|link|nodeLink)$/;
const holdsSessions =
  /^src\/engine\/(connections\/.*|engine|createEngine|reads\/readAccess|writes\/(compose|brokerAccess))$/;

/** Why `from` may not import `to`. Each is a path from the root with no extension, or `to` is the name of a package. */
export function breach(from, to) {
  const layer = layerOf(from);
  if ((to === 'vscode' || inEditor.test(to)) && !inEditor.test(from))
    return "Only the workbench, the start-up code and a feature's ui/ know of the editor.";
  if (layer === 'webviews' && to.startsWith('node:')) return 'A webview has no Node.';
  if (to.startsWith('@vscode/webview-ui-toolkit') && from !== 'webviews/shared/controls')
    return 'Only shared/controls.ts imports the toolkit.';
  if (!/^(src|webviews)\//.test(to)) return undefined;

  if (sessions.test(to) && !holdsSessions.test(from))
    return 'Reach a broker through read access or the write pipeline.';
  if (layer && layer !== layerOf(to) && !layers[layer]?.includes(layerOf(to)))
    return `${layer} may import only ${layers[layer]?.join(', ') || 'itself'}.`;
  const [own, other] = [from, to].map((file) => featureOf(file));
  const isInFeature = own && from !== `src/features/${own}`;
  if ((isInFeature || layer === 'cli') && other && other !== own && !/^src\/features\/\w+(\/ui)?(\/index)?$/.test(to))
    return `Reach ${other} through its index.ts or ui/index.ts.`;
  if (isInFeature && /^src\/features\/(manifests|screens|triggers)$/.test(to))
    return 'A feature does not know the list of features.';
  return undefined;
}

export const boundaries = {
  create(context) {
    const named = (file) => path.relative(root, file).replaceAll('\\', '/').replace(/\.ts$/, '');
    const check = ({ source: node }) => {
      if (typeof node?.value !== 'string') return;
      const to = node.value.startsWith('.') ? named(path.resolve(context.filename, '..', node.value)) : node.value;
      const message = breach(named(context.filename), to);
      if (message) context.report({ node, message });
    };
    return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check };
  },
};
