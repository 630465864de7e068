export { diagnosisService } from './diagnosis';
export { deadLettersOf } from './finding';
