import type { BodyReader } from '../../../model/body/reader';
import type { Dialect } from '../../../model/capabilities/scanning';
import { restsOnGuess, textsAt } from '../../../model/path/fields';
import { type JsonPath, parsePath } from '../../../model/path/jsonPath';
import { Redactor } from '../../../engine/reads/shown';
import type { CountTask, Item, Step } from '../threadProtocol';
import { contentOf, note, type Work } from './work';

/** Groups the messages of one queue by the values at a path. One with several values counts in the group of each. */
export class Counting implements Work {
  readonly mayRunAway = false;
  private readonly path: JsonPath;
  private readonly redactor: Redactor;

  constructor(
    task: CountTask,
    private readonly dialect: Dialect,
    private readonly reader: BodyReader,
  ) {
    this.path = parsePath(task.path);
    this.redactor = new Redactor(task.profile, task.queue, reader);
  }

  visit(item: Item, step: Step): number {
    const content = contentOf(item, this.dialect);
    if (typeof content === 'string') return note(step, content);
    const decoded = this.reader.read(content.source, { cut: content.cut });
    const texts = textsAt(decoded, this.path, (tree) => this.redactor.fields(decoded, tree));
    if (typeof texts === 'string') return note(step, texts);
    if (restsOnGuess(decoded, texts)) step.guessed = (step.guessed ?? 0) + 1;
    const groups = (step.groups ??= new Map<string | null, number>());
    let bytes = 0;
    for (const text of new Set(texts.length > 0 ? texts : [null])) {
      if (!groups.has(text)) bytes += text?.length ?? 0;
      groups.set(text, (groups.get(text) ?? 0) + 1);
    }
    return bytes;
  }
}
