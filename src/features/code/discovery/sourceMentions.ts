import { toQueuescopeError } from '../../../base/errors';
import type { Project } from '../usages/project';
import { SourceFile } from '../usages/source';
import type { SourceFiles } from '../usages/sourceFiles';
import { isCode, languageOf } from '../usages/usage';
import { brokerSign, codeMentions, xmlMentions } from './codeMentions';
import { kindOf } from './fileKinds';
import { kubernetesMentions } from './kubernetes';
import type { BrokerMention, Skip } from './mention';
import { readYaml } from './yamlSettings';

const isManifest = (text: string) => /^kind:/m.test(text) && /artemis|amq|activemq|stomp|6161[36]|broker/i.test(text);

function inManifest(text: string, file: string, skip: Skip): BrokerMention[] {
  // A Helm template is not YAML until it has been filled in.
  if (text.includes('{{')) return [];
  try {
    return kubernetesMentions(readYaml(text, file), skip);
  } catch (error) {
    return (skip({ file, line: 0 }, toQueuescopeError(error).message), []);
  }
}

/** The brokers in the files that no name gives away: code, Spring's XML and Kubernetes manifests. Tests are left out. */
export async function sourceMentions(sources: SourceFiles, project: Project, skip: Skip): Promise<BrokerMention[]> {
  const files = await sources.search(
    (file) => !kindOf(file) && !sources.isTest(file),
    (text) => brokerSign.test(text) || isManifest(text),
  );
  const found: BrokerMention[] = [];
  for (const { file, text } of files) {
    const language = languageOf(file);
    const configuration = await project.usualConfiguration(file);
    if (language === 'yaml' && isManifest(text)) found.push(...inManifest(text, file, skip));
    else if (language === 'xml') found.push(...xmlMentions(text, file, configuration));
    else if (isCode(language)) {
      const source = new SourceFile(text, language, file);
      found.push(...(await project.around(file, configuration, (around) => codeMentions(source, around))));
    }
  }
  return found;
}
