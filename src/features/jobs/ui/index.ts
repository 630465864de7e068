export { recordTabs } from './jobLists';
