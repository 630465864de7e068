import { closeSync, constants, writeFileSync } from 'node:fs';
import { openSync } from '../../../base/patientFiles';
import type { BodyReader } from '../../../model/body/reader';
import type { Dialect } from '../../../model/capabilities/scanning';
import { QueuescopeError, toQueuescopeError } from '../../../base/errors';
import { maxMessageChars } from '../../../model/message/jsonSource';
import type { Message } from '../../../model/message/message';
import { toMessageFile } from '../../../model/message/messageFile';
import { Redactor } from '../../../engine/reads/shown';
import type { ExportTask, Item, Step } from '../threadProtocol';
import { note, type Work } from './work';

const flushChars = 256 * 1024;

/** Adds the messages of one queue to a file, one a line. */
export class Exporting implements Work {
  readonly mayRunAway = false;
  private readonly redactor: Redactor;
  private lines = '';

  constructor(
    private readonly task: ExportTask,
    private readonly dialect: Dialect,
    reader: BodyReader,
  ) {
    this.redactor = new Redactor(task.profile, task.queue, reader);
  }

  visit(item: Item, step: Step): number {
    let message: Message;
    try {
      if (item instanceof Uint8Array) message = this.dialect.decode(item);
      else if ('message' in item) message = item.message;
      else return note(step, 'undecodable');
    } catch {
      return note(step, 'undecodable');
    }
    const file = toMessageFile({
      ...this.redactor.whole({ ...message, address: message.address ?? this.task.address }),
      origin: this.dialect.originOf(message),
    });
    if (file.incomplete) note(step, message.incomplete ?? file.incomplete);
    const line = JSON.stringify(file);
    if (line.length > maxMessageChars) note(step, 'too-long');
    this.lines += `${line}\n`;
    if (this.lines.length > flushChars) this.flush();
    return 0;
  }

  /** The file is never created here, so a draft that the host has removed stays removed. */
  flush(): void {
    if (this.lines === '') return;
    const { lines } = this;
    this.lines = '';
    try {
      const file = openSync(this.task.file, constants.O_WRONLY | constants.O_APPEND);
      try {
        writeFileSync(file, lines);
      } finally {
        closeSync(file);
      }
    } catch (error) {
      throw new QueuescopeError(
        'storage',
        `The export could not be written: ${toQueuescopeError(error).problem}.`,
        'Check the free space and permissions of its folder.',
      );
    }
  }
}
