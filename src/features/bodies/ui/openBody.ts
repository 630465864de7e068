import type { Engine } from '../../../engine/engine';
import type { Scope } from '../../../engine/reads/scope';
import type { ShownMessage } from '../../../engine/reads/shown';
import type { Decoded } from '../../../model/body/decoded';
import type { BodyChoice } from '../../../model/body/hints';
import type { BodyReader } from '../../../model/body/reader';
import { isBodyCut } from '../../../model/message/message';
import { cautionsOf, mayHaveType } from '../describing';

export interface ReadBody {
  reader: BodyReader;
  decoded: Decoded;
  cautions: string[];
}

/** A message's body on screen, with how the user chose to read it. Its page and its tabs share one. */
export class OpenBody {
  choice: BodyChoice = {};
  private last: (ReadBody & { inputs: string }) | undefined;

  constructor(
    readonly engine: Engine,
    readonly scope: Scope,
    readonly shown: ShownMessage,
  ) {}

  /** Decodes again only when a schema, the queue's rule or the choice has changed. */
  async read(): Promise<ReadBody> {
    const { message, queue } = this.shown;
    // A tab outlives its connection.
    const profile = this.engine.registry.find(this.scope.connection)?.profile;
    const reader = await this.engine.schemas.reader(profile, queue, [message.body]);
    const inputs = JSON.stringify([reader.rule, this.choice]);
    if (this.last?.inputs === inputs && this.last.reader.schemas === reader.schemas) return this.last;
    const decoded = reader.read(message, { ...this.choice, cut: isBodyCut(message) });
    this.last = { reader, decoded, cautions: cautionsOf(decoded, reader.schemas), inputs };
    return this.last;
  }
}

/** Whether another type could be meant: the body is not surely text, and does not name its own. */
export function canChooseType(decoded: Decoded): boolean {
  return mayHaveType(decoded) && (decoded.textFormat ? !decoded.certain : !decoded.reading?.selfNamed);
}
