import { isAccessDenied, isClusterMissing } from '../lambdas/aws/errors';
import type { Runtime } from '../lambdas/aws/runtime';
import { InputError } from '../lambdas/core/errors';
import { parseSettings, type Settings } from '../lambdas/core/settings';
import { findInstallation } from './installation';
import type { Io } from './io';
import type { Context, StackOptions } from './options';

interface Target {
  readonly runtime: Runtime;
  readonly name: string;
  readonly settings: Settings;
}

/** Reads a live cluster, given by name or ARN, with the settings of the stack that serves it, if one does. */
export async function readTarget<T>(
  io: Io,
  options: StackOptions & { readonly cluster: string; readonly context?: Context },
  read: (target: Target) => Promise<T>,
): Promise<T> {
  const { cluster, context = {}, stack } = options;
  const [name = cluster] = parseSettings(context, { clusters: [cluster] }).clusters;
  const regionOfArn = cluster.startsWith('arn:') ? cluster.split(':')[3] : undefined;
  const runtime = await io.connect({ profile: options.profile, region: options.region ?? regionOfArn });

  const installation = await findInstallation(runtime, { cluster: name, stack }).catch((error) => {
    if (stack || !isAccessDenied(error)) throw error;
    io.warn('warning: cloudformation:DescribeStacks is denied, so the settings are the defaults, not those of a stack');
  });
  if (installation) io.warn(`Using the settings of the stack ${installation.stack}.`);
  const settings = parseSettings({ ...installation?.settings }, context, { clusters: [name] });

  io.progress(`Reading ${name}…`);
  try {
    return await read({ runtime, name, settings });
  } catch (error) {
    if (!isClusterMissing(error)) throw error;
    throw new InputError(`there is no cluster ${name} in ${runtime.environment.AWS_REGION}`);
  }
}
