import { workerData } from 'node:worker_threads';
import { preloadFromEnd } from './preload.js';

preloadFromEnd(workerData);
