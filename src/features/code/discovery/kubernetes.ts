import { groupBy } from '../../../base/groupBy';
import { environmentMentions } from './composeServices';
import type { BrokerMention, Skip } from './mention';
import type { Setting } from './setting';

/** The variables of each container, or of a ConfigMap. A Secret is never read. */
function environmentsOf(document: Setting[]): Setting[][] {
  const byKey = new Map(document.map(({ key, value }) => [key, value]));
  if (byKey.get('kind') === 'ConfigMap') {
    const data = document.filter(({ key, value }) => key.startsWith('data.') && !value.trim().includes('\n'));
    return [data.map((setting) => ({ ...setting, key: setting.key.slice('data.'.length) }))];
  }
  const variables = document.flatMap((setting) => {
    const [, entry, container] = /^((.*\bcontainers\[\d+\])\.env\[\d+\])\.value$/.exec(setting.key) ?? [];
    const key = byKey.get(`${entry}.name`);
    return container && key
      ? [{ ...setting, container, key, value: setting.value.replace(/\$\((\w+)\)/g, '$${$1}') }]
      : [];
  });
  return [...groupBy(variables, ({ container }) => container).values()];
}

/** The brokers that Kubernetes manifests give their applications. A login there is for the cluster, and is dropped. */
export function kubernetesMentions(documents: Setting[][], skip: Skip): BrokerMention[] {
  return documents
    .flatMap(environmentsOf)
    .flatMap((variables) => environmentMentions(variables, skip))
    .map((mention) => ({ ...mention, user: undefined, password: undefined }));
}
