import { artemisMatrix } from './artemis.js';

artemisMatrix('2.33');
