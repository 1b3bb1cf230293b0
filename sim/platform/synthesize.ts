import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, DefaultStackSynthesizer } from 'aws-cdk-lib/core';
import type { Settings } from '../../lambdas/core/settings';
import { HeadroomStack } from '../../lib/stack';
import { ACCOUNT, REGION } from '../cloud';
import { STACK_NAME, type Template } from './template';

/** The stack's template, without the checks and metadata that take the CDK seconds. */
function templateOf(settings: Settings): Template {
  const outdir = mkdtempSync(join(tmpdir(), 'ecs-headroom-'));
  const validation = process.env.CDK_VALIDATION;
  process.env.CDK_VALIDATION = 'false';
  try {
    const app = new App({
      outdir,
      autoSynth: false,
      analyticsReporting: false,
      stackTraces: false,
      treeMetadata: false,
    });
    const synthesizer = new DefaultStackSynthesizer({ generateBootstrapVersionRule: false });
    const env = { account: ACCOUNT, region: REGION };
    const stack = new HeadroomStack(app, STACK_NAME, { env, synthesizer, settings, placeholderCode: true });
    return app.synth().getStackArtifact(stack.artifactId).template;
  } finally {
    if (validation === undefined) delete process.env.CDK_VALIDATION;
    else process.env.CDK_VALIDATION = validation;
    rmSync(outdir, { recursive: true, force: true });
  }
}

const templates = new Map<string, Template>();

/** The caller may change what it gets. */
export function synthesize(settings: Settings): Template {
  const key = JSON.stringify(settings);
  const template = templates.get(key) ?? templateOf(settings);
  templates.set(key, template);
  return structuredClone(template);
}
