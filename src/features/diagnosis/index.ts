export { diagnosisService } from './diagnosis';
