export { hookPreset as codingPreset } from '../preset.js';
