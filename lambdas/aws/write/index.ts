export { createFleet } from './fleet';
