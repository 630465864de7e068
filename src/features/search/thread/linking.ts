import type { Decoded } from '../../../model/body/decoded';
import type { BodyReader } from '../../../model/body/reader';
import type { Unread } from '../../../model/path/fields';
import { isContent } from '../matching/criteria';
import type { Excerpts } from '../matching/excerpt';
import { type Link, LinkReader, linksOfTerm } from '../matching/links';
import { Matcher } from '../matching/matcher';
import type { Searchable } from '../matching/texts';
import type { LinkOrder, SearchTask, Step } from '../threadProtocol';

/** Takes a search's place in choosing hits: those with a wanted link. It reports the links of every message. */
export class Linking {
  /** Those of the current message. */
  private links: Link[] = [];
  private readonly reader: LinkReader;
  private readonly wanted: Set<number>;
  private readonly term: { matcher: Matcher; link: Link } | undefined;
  private room: number;

  constructor(
    { profile, queue, criteria: { term }, fields }: SearchTask,
    order: LinkOrder,
    reader: BodyReader,
    private readonly excerpts: Excerpts,
    private readonly decode: (message: Searchable) => Decoded,
  ) {
    this.reader = new LinkReader(profile, queue, reader);
    this.wanted = new Set(order.wanted);
    this.room = order.mostHits;
    if (term === undefined) return;
    // ORD-1 is another order than ORD-10.
    const word = `(?<![\\p{L}\\d])${term.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}(?![\\p{L}\\d])`;
    const matcher = new Matcher({ term: word, mode: 'regex' }, fields.filter(isContent), decode);
    this.term = { matcher, link: linksOfTerm(term)[0] };
  }

  get unread(): Unread | null {
    return this.reader.unread;
  }

  match(message: Searchable): boolean {
    const decode = () => this.decode(message);
    this.links = this.reader.read(message, decode);
    const found = this.term?.matcher.match(message);
    if (this.term && typeof found === 'object' && this.excerpts.around(found, message, decode).match)
      this.links.push(this.term.link);
    return this.links.some(({ hash }) => this.wanted.has(hash)) && this.room-- > 0;
  }

  /** Ends the current message, and gives its links. */
  report(step: Step): Link[] {
    const { links } = this;
    this.links = [];
    if (links.length > 0) (step.links ??= []).push(...new Set(links.map(({ hash }) => hash)), 0);
    return links;
  }
}
