// The fields of ECS's replies that a snapshot holds. Parsing drops all others, so these are also the allow-list.
import * as z from 'zod';
import { CPU_PATTERN, MEMORY_PATTERN } from '../../lambdas/aws/translate/size';
import { count, list, name, text, time } from './fields';

const quantity = (pattern: RegExp, example: string) =>
  z
    .preprocess(
      (value) => (typeof value === 'number' ? String(value) : value),
      z.string().regex(pattern, `expected an amount such as ${example}`),
    )
    .optional();
const cpu = quantity(CPU_PATTERN, '"512" or "1 vCPU"');
const memory = quantity(MEMORY_PATTERN, '"512" or "1 GB"');
const resourceRequirement = z
  .object({
    type: name,
    value: text,
    sharingStrategy: z.object({ nvidiaMps: z.object({ memory: count.min(1) }).optional() }).optional(),
  })
  .refine(({ type, value = '' }) => type !== 'GPU' || /^(\d*|\d*\.\d+|all)$/i.test(value), {
    path: ['value'],
    error: 'expected a number of GPUs or "ALL"',
  });
const containerLimits = {
  name: text,
  cpu: count.optional(),
  memory: count.optional(),
  memoryReservation: count.optional(),
  resourceRequirements: z.array(resourceRequirement).optional(),
};
const port = count.max(65_535).optional();
const placementConstraints = list({ type: text, expression: text });

const resources = z.array(
  z
    .object({ name, type: text, integerValue: z.int().optional(), stringSetValue: z.array(z.string()).optional() })
    .refine((resource) => !['CPU', 'MEMORY'].includes(resource.name) || resource.integerValue !== undefined, {
      path: ['integerValue'],
      error: 'expected a number',
    }),
);
const hasSize = (all: z.output<typeof resources>) =>
  ['CPU', 'MEMORY'].every((key) => all.some((one) => one.name === key));

export const containerInstance = z
  .object({
    containerInstanceArn: name,
    ec2InstanceId: name,
    status: name,
    agentConnected: z.boolean(),
    capacityProviderName: text,
    version: count.optional(),
    versionInfo: z.object({ agentVersion: text }).optional(),
    registeredAt: time.optional(),
    attributes: list({ name, value: text }),
    healthStatus: z.object({ overallStatus: text }).optional(),
    registeredResources: resources,
    remainingResources: resources,
    gpuDevices: list({ sharingMode: text, totalMemoryInMiB: count.optional(), remainingMemoryInMiB: count.optional() }),
    runningTasksCount: count,
    pendingTasksCount: count.optional(),
  })
  .superRefine((instance, context) => {
    if (instance.status !== 'ACTIVE' && instance.status !== 'DRAINING') return;
    for (const field of ['registeredResources', 'remainingResources'] as const) {
      if (!hasSize(instance[field]))
        context.addIssue({ code: 'custom', path: [field], message: 'expected CPU and MEMORY' });
    }
  });

const hosting = {
  launchType: text,
  capacityProviderStrategy: list({ capacityProvider: name, weight: count.optional(), base: count.optional() }),
  networkConfiguration: z.object({ awsvpcConfiguration: z.object({ subnets: z.array(name) }).optional() }).optional(),
};
const revision = {
  createdAt: time.optional(),
  ...hosting,
  id: text,
  status: name,
  taskDefinition: name,
  runningCount: count,
  pendingCount: count.optional(),
};

const circuitBreaker = z.object({
  enable: z.boolean().optional(),
  rollback: z.boolean().optional(),
  resetOnHealthyTask: z.boolean().optional(),
  thresholdConfiguration: z
    .object({ type: z.enum(['BOUNDED_PERCENT', 'UNBOUNDED_PERCENT', 'COUNT']), value: count })
    .optional(),
});

export const service = z
  .object({
    ...hosting,
    serviceName: name,
    serviceArn: name,
    clusterArn: text,
    status: z.enum(['ACTIVE', 'DRAINING', 'INACTIVE']),
    schedulingStrategy: z.enum(['REPLICA', 'DAEMON']).optional(),
    taskDefinition: text,
    desiredCount: count,
    runningCount: count.optional(),
    pendingCount: count.optional(),
    deploymentController: z.object({ type: text }).optional(),
    deploymentConfiguration: z
      .object({
        minimumHealthyPercent: count.optional(),
        maximumPercent: count.optional(),
        strategy: text,
        deploymentCircuitBreaker: circuitBreaker.optional(),
      })
      .optional(),
    availabilityZoneRebalancing: text,
    loadBalancers: list({ containerName: text }),
    deployments: list({
      ...revision,
      desiredCount: count,
      rolloutState: text,
      serviceConnectConfiguration: z
        .object({ enabled: z.boolean().optional(), services: list({ ingressPortOverride: port }) })
        .optional(),
    }),
    currentServiceRevisions: list({
      requestedTaskCount: count.optional(),
      runningTaskCount: count.optional(),
      pendingTaskCount: count.optional(),
    }),
    taskSets: list({ ...revision, computedDesiredCount: count }),
    placementConstraints,
    placementStrategy: list({ type: text, field: text }),
    events: list({ createdAt: time, message: z.string() }),
    tags: list({ key: name, value: text }),
  })
  .refine(
    ({ status, deployments, taskSets, deploymentController }) =>
      status !== 'ACTIVE' || deployments || taskSets || (deploymentController?.type ?? 'ECS') !== 'ECS',
    { path: ['deployments'], error: 'expected a list' },
  );

export const task = z.object({
  taskArn: name,
  clusterArn: text,
  taskDefinitionArn: name,
  containerInstanceArn: text,
  group: text,
  startedBy: text,
  launchType: text,
  capacityProviderName: text,
  lastStatus: name,
  desiredStatus: text,
  createdAt: time.optional(),
  startedAt: time.optional(),
  cpu,
  memory,
  containers: list({ name: text, cpu, memory, memoryReservation: memory }),
  overrides: z.object({ cpu, memory, containerOverrides: list(containerLimits) }).optional(),
});

export const taskDefinition = z.object({
  taskDefinitionArn: name,
  cpu,
  memory,
  networkMode: text,
  runtimePlatform: z.object({ operatingSystemFamily: text, cpuArchitecture: text }).optional(),
  requiresAttributes: list({ name }),
  placementConstraints,
  volumes: list({
    name: text,
    host: z.object({ sourcePath: text }).optional(),
    dockerVolumeConfiguration: z
      .object({ scope: text, driver: text, driverOpts: z.object({ type: text }).optional() })
      .optional(),
  }),
  containerDefinitions: z.array(
    z.object({
      ...containerLimits,
      stopTimeout: count.optional(),
      mountPoints: list({ sourceVolume: text, readOnly: z.boolean().optional() }),
      portMappings: list({
        containerPort: port,
        hostPort: port,
        containerPortRange: z
          .string()
          .regex(/^(\d{1,5}-\d{1,5})?$/, 'expected a range such as "8000-8010"')
          .optional(),
        protocol: text,
      }),
    }),
  ),
});

export const capacityProvider = z.object({
  name,
  status: text,
  type: text,
  autoScalingGroupProvider: z
    .object({
      autoScalingGroupArn: name,
      managedScaling: z
        .object({ status: z.enum(['ENABLED', 'DISABLED']).optional(), targetCapacity: z.number().optional() })
        .optional(),
      managedTerminationProtection: text,
      managedDraining: text,
    })
    .optional(),
});

export const protectedTask = z.object({
  taskArn: name,
  protectionEnabled: z.boolean(),
  expirationDate: time.optional(),
});
