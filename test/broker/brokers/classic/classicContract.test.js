import { classicContracts } from '../../../support/adapterContractClassic.js';
import { sharedClassic } from '../../../support/classic.js';

classicContracts(sharedClassic);
