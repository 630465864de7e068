export { search } from './commands';
export { gapSentences } from './coverage';
export { searchService } from './service';
export { type Link, LinkReader, linksOfTerm } from './matching/links';
export type { SearchHit } from './results';
export type { LinkRequest, Search } from './search';
export { scanQueue } from './queueScan';
export type { FeatureWorks, Work } from './thread/work';
export type { FeatureTask, Item, Step } from './threadProtocol';
