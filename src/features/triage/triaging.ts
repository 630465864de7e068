/** Runs in the scan thread, and reduces each dead letter to a few numbers and a key. */
import { tryTo } from '../../base/errors';
import type { Decoded } from '../../model/body/decoded';
import type { BodyReader } from '../../model/body/reader';
import type { Death, Dialect, RowIdentity } from '../../model/capabilities/scanning';
import { allows } from '../../model/connection/access';
import { type Cause, causeAmong, type NamedText, textsInBody, textsInProperties } from '../../model/failure/failure';
import { type Body, type Envelope, isBodyCut, type Origin } from '../../model/message/message';
import { propertyOf, queuesNamedBy, suggestedOriginProperty } from '../../model/message/originProperty';
import { keyByIdentity, memberKey } from '../../engine/reads/members';
import type { FeatureTask, FeatureWorks, Item, Step, Work } from '../search';
import { type Kind, Kinds } from './kinds';
import { type TraitBatch, TraitReader } from './traits';

/** Where and how some messages died. */
export interface Fate {
  /** What the origin may be called, likeliest first. */
  names: string[];
  /** The broker named a queue, and not only an address. */
  isQueue: boolean;
  /** The property that named it, where the broker did not. */
  property?: string;
  how: Death['how'];
}

/** What one step found. The lists have one entry for each message, and fates are numbered on from earlier steps. */
export interface Findings {
  kinds: Map<number, Kind>;
  fates: Fate[];
  traits: TraitBatch;
  keys: string[];
  /** -1 where it has no trace or error text. */
  kindOf: number[];
  fateOf: number[];
  /** NaN where it is not known. */
  sent: number[];
  failed: number[];
}

interface Letter {
  message: Envelope & { body: Body };
  cut: boolean;
  identity: RowIdentity | null;
  origin: Origin | null;
  key: string;
}

const mostFates = 2000;
const emptyLists = () => ({ fates: [], keys: [], kindOf: [], fateOf: [], sent: [], failed: [] });

class Triaging implements Work {
  readonly mayRunAway = false;
  private readonly kinds = new Kinds();
  private readonly traits = new TraitReader();
  private readonly fates = new Map<string, number>();
  private readonly seesContent: boolean;
  private lists: Omit<Findings, 'kinds' | 'traits'> = emptyLists();
  private originProperty: string | undefined;

  constructor(
    private readonly task: FeatureTask,
    private readonly dialect: Dialect,
    private readonly reader: BodyReader,
  ) {
    this.seesContent = allows(task.profile, task.queue, 'content');
  }

  visit(item: Item, step: Step): number {
    const letter = this.letterOf(item, step);
    if (!letter) return 0;
    const { message, identity, origin, cut } = letter;
    const decode = () => this.reader.read(message, { cut });
    if (this.task.work === 'healthy') return (this.traits.read(message, decode()), 0);

    const death = this.dialect.deathOf?.(message, identity) ?? null;
    let cause: Cause | null = null;
    let decoded: Decoded | undefined;
    if (this.seesContent) {
      // Whatever an expired message says of an error is not why it is here.
      const isExpired = death?.how === 'expired';
      const own = death ? message.properties.filter(({ name }) => name !== death.property) : message.properties;
      const texts = isExpired ? [] : textsInProperties(own);
      const recorded = death?.cause === undefined ? undefined : { keys: [death.property ?? ''], text: death.cause };
      // A broker dead-letters a message as its producer sent it, so there a `reason` belongs to the business.
      const how = { recorded, takesVague: !origin && !death };
      cause = causeAmong(texts, how);
      if (!cause?.stretches.length) {
        decoded = decode();
        const inBody = isExpired ? [] : textsOf(decoded);
        if (inBody.length > 0) cause = causeAmong([...texts, ...inBody], how);
      }
      if ((cut && !cause?.stretches.length) || cause?.source.cut) step.flaws.cut = (step.flaws.cut ?? 0) + 1;
    }
    if (cause || !decoded) this.traits.skip();
    else this.traits.read(message, decoded);
    const { lists } = this;
    lists.keys.push(letter.key);
    lists.kindOf.push(cause ? this.kinds.numberOf(cause) : -1);
    lists.fateOf.push(this.fateOf(message, origin, death?.how ?? null));
    lists.sent.push(message.timestamp || NaN);
    lists.failed.push(death?.at ?? NaN);
    return 0;
  }

  flush(step: Step): void {
    step.found = { ...this.lists, kinds: this.kinds.takeChanged(), traits: this.traits.take() } satisfies Findings;
    this.lists = emptyLists();
  }

  private letterOf(item: Item, step: Step): Letter | null {
    const { dialect } = this;
    if ('row' in item) {
      const { row } = item;
      const message = { ...row, body: row.preview?.body ?? ({ kind: 'none' } as const) };
      const cut = row.preview?.cut ?? row.bodyKind !== 'none';
      return { message, cut, identity: row, origin: row.origin, key: keyByIdentity(row) };
    }
    if ('message' in item) return null;
    let [message, cut] = [tryTo(() => dialect.decode(item)), false];
    // A body that is malformed is a likely reason to be here, so its message still counts.
    if (!message) [message, cut] = [tryTo(() => dialect.decodeHead?.(item)) ?? undefined, true];
    if (!message) {
      step.flaws.undecodable = (step.flaws.undecodable ?? 0) + 1;
      return null;
    }
    const identity = dialect.identityOf?.(item, message) ?? null;
    const origin = identity?.origin ?? dialect.originOf(message);
    const key = this.task.work === 'healthy' ? '' : memberKey(message, identity, origin);
    return { message, cut: cut || isBodyCut(message), identity, origin, key };
  }

  private fateOf(message: Envelope, origin: Origin | null, how: Death['how']): number {
    const stamped = origin?.queue ?? origin?.address;
    const isOwn = stamped === undefined || stamped === null || stamped === this.task.queue;
    const field = isOwn && this.seesContent ? this.originField(message) : undefined;
    const named = field?.value.type === 'string' ? field.value.value.slice(0, 500) : '';
    let key = `${how} ${isOwn ? `p${field?.name} ${named}` : `${origin?.queue ? 'q' : 'a'}${stamped}`}`;
    const isFull = this.fates.size >= mostFates && !this.fates.has(key);
    if (isFull) key = String(how);
    const known = this.fates.get(key);
    if (known !== undefined) return known;
    const names = isFull ? [] : isOwn ? queuesNamedBy(field) : [stamped];
    this.lists.fates.push({ names, isQueue: !isOwn && Boolean(origin?.queue), property: field?.name, how });
    this.fates.set(key, this.fates.size);
    return this.fates.size - 1;
  }

  /** Several applications may fill one queue, each with a property of its own. */
  private originField(message: Envelope) {
    const field = this.originProperty === undefined ? undefined : propertyOf(message, this.originProperty);
    if (field) return field;
    const name = suggestedOriginProperty([{ properties: message.properties, origin: null }], this.task.queue);
    if (name === undefined) return undefined;
    this.originProperty = name;
    return propertyOf(message, name);
  }
}

function textsOf(decoded: Decoded): NamedText[] {
  const value = decoded.value ?? decoded.text;
  return value === null ? [] : textsInBody(value);
}

const make: FeatureWorks[string] = (task, dialect, reader) => new Triaging(task, dialect, reader);

/** `healthy` reads only the traits, of the messages that dead letters are compared with. */
export const triageWorks: FeatureWorks = { triage: make, healthy: make };
