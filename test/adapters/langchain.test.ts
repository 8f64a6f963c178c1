import { keepsTheContract } from './contract.js';
import { drivers, graphDrivers } from './drivers/langchain.js';

keepsTheContract(drivers);
keepsTheContract(graphDrivers, { seesModel: false });
