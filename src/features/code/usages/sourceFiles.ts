import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Emitter } from '../../../base/emitter';
import { settle } from '../../../base/errors';
import { decodeTextFile } from '../../../base/textFile';
import { nameOf } from '../discovery/fileKinds';
import type { WorkspaceFiles } from '../discovery/workspaceFiles';
import { languageOf, sourceGlob } from './usage';

/** `searched` is for searches that the user did not ask for, and `characters` for the texts that they keep. */
export const usageLimits = { files: 20_000, modules: 30, searched: 3000, characters: 16_000_000 };

const likely = /jms|mq|artemis|broker|queue|topic|messag|stomp|camel|route|jndi|conf|context|startup|program|deploy/i;

/** The workspace's code, XML and YAML. Nothing is read until it is asked for. */
export class SourceFiles {
  private readonly changed = new Emitter();
  /** A file that was read has changed, or the list has. */
  readonly onDidChange = this.changed.event;
  private listed: ReturnType<WorkspaceFiles['find']> | undefined;
  private readonly asked = new Set<string>();
  private readonly texts = new LRUCache<string, string>({
    maxSize: usageLimits.characters,
    sizeCalculation: ({ length }) => length + 1,
  });
  private changes = 0;

  constructor(private readonly workspace: WorkspaceFiles) {
    workspace.onDidChange(({ file, listed }) => {
      if (listed) this.listed = undefined;
      if (!this.asked.delete(file) && !listed) return;
      // A folder that comes or goes raises one event for all its files.
      if (languageOf(file)) this.texts.delete(file);
      else for (const each of [...this.texts.keys()]) if (each.startsWith(file)) this.texts.delete(each);
      this.changes++;
      this.changed.fire();
    });
  }

  list(): ReturnType<WorkspaceFiles['find']> {
    return (this.listed ??= this.workspace.find(sourceGlob, usageLimits.files));
  }

  isTest(file: string): boolean {
    return /(?:^|\/)(?:tests?|__tests__|[^/]+\.\w*Tests?)\/|\.(?:test|spec)\.\w+$|(?:^|\/)test_[^/]+$/.test(
      this.workspace.label(file),
    );
  }

  /** From the disk. `undefined` for a file that is too large, unreadable or not text. */
  async read(file: string): Promise<string | undefined> {
    const read = await settle(this.workspace.read(file).then(decodeTextFile));
    return read.ok ? read.value : undefined;
  }

  /** Like `read`, but the text is kept and the file is followed. */
  async textOf(file: string): Promise<string> {
    const { changes } = this;
    this.asked.add(file);
    const text = this.texts.get(file) ?? (await this.read(file)) ?? '';
    if (changes === this.changes) this.texts.set(file, text);
    return text;
  }

  /** The files whose text passes a test. Of too many, those are read whose names hint at messaging or configuration. */
  async search(
    among: (file: string) => boolean,
    test: (text: string) => boolean,
  ): Promise<{ file: string; text: string }[]> {
    const all = (await this.list()).files.filter(among);
    const hinted = new Set(all.length > usageLimits.searched ? all.filter((file) => likely.test(nameOf(file))) : []);
    const files = [...new Set([...hinted, ...all])].slice(0, usageLimits.searched);
    const found = await pLimit(32).map(files, async (file) => {
      const text = await this.textOf(file);
      return test(text) ? [{ file, text }] : [];
    });
    return found.flat();
  }
}
