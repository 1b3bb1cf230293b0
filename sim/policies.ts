export const POLICIES = ['headroom', 'ecs-deploy', 'managed-scaling'] as const;

export type Policy = (typeof POLICIES)[number];

export const POLICY_NAMES: Readonly<Record<Policy, string>> = {
  headroom: 'ecs-headroom',
  'ecs-deploy': 'ecs-deploy',
  'managed-scaling': 'ECS managed scaling',
};
