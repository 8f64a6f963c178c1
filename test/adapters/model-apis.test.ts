import { keepsTheContract } from './contract.js';
import { drivers } from './drivers/model-apis.js';

keepsTheContract(drivers);
