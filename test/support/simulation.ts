import { expect } from 'vitest';
import type { ScenarioInput } from '../../sim/scenario/schema';
import { type SimulationOptions, startSimulation } from '../../sim/simulate';

/** Four of its tasks fill an m5.xlarge. */
export const web = (desired: number, more = {}) => ({ name: 'web', cpu: 1024, memory: 2048, desired, ...more });

/** By default three m5.xlarge in the group `main`, one a zone, that run nine tasks of `web`. */
export const scenario = (parts: Partial<ScenarioInput> = {}): ScenarioInput => ({
  groups: [{ desired: 3 }],
  services: [web(9)],
  ...parts,
});

/** `const { cluster, run, result } = await simulation({ services: [web(40)] })` */
export const simulation = (parts: Partial<ScenarioInput> = {}, options: SimulationOptions = {}) =>
  startSimulation(scenario(parts), options);

/** Runs to the end, and fails the test if a function failed or a call was denied. */
export async function outcome(parts: Partial<ScenarioInput> = {}, options: SimulationOptions = {}) {
  const { run, result } = await simulation(parts, options);
  await run();
  const figures = await result();
  expect(figures.faults).toEqual([]);
  return figures;
}
