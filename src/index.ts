export { GateError, UncertainError } from './base/errors.js';
