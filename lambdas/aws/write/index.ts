export { createCapacityActions } from './capacity';
export { createExecutions } from './executions';
export { createFleet } from './fleet';
export { createHooks } from './hooks';
export { createInstanceActions } from './instances';
export { createServiceActions } from './services';
