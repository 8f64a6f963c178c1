import { keepsTheContract } from './contract.js';
import { drivers } from './drivers/ai.js';

keepsTheContract(drivers, { declines: true });
