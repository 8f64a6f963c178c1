import { keepsTheContract } from './contract.js';
import { drivers } from './drivers/openai-agents.js';

keepsTheContract(drivers, { declines: true });
