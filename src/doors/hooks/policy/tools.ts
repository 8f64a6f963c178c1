export { labelsOf } from '../tools.js';
