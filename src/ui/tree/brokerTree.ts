import type { Badge } from '../../core/view/cells';
import type { RowSubject } from './row';

export class BrokerTree {
  constructor(readonly services: unknown) {}
  dispose(): void {}
  protected readonly providers: unknown[] = [];
  addMarks(marksOf: (subject: RowSubject) => Badge[]): void {
    this.providers.push(marksOf);
  }
  addContext(wordsOf: (subject: RowSubject) => string[]): void {
    this.providers.push(wordsOf);
  }
  redraw(): void {}
}
