export { ClusterAutoscaler } from './cluster-autoscaler';
export type { ClusterAutoscalerProps } from './props';
