// What a run is judged by. docs/simulator.md says what each figure means.

export interface ServiceFigures {
  readonly name: string;
  readonly waitTaskSeconds: number;
  readonly tasksMoved: number;
}

export interface Figures {
  readonly instanceHours: number;
  readonly costUsd: number;
  readonly lowerBoundInstanceHours: number;
  readonly lowerBoundUsd: number;
  readonly waitTaskSeconds: number;
  readonly maxReactionSeconds: number;
  readonly launches: number;
  readonly launchCalls: number;
  readonly tasksMoved: number;
  readonly tasksRebalanced: number;
  readonly tasksKilled: number;
  readonly tasksRefused: number;
  readonly jobsFailed: number;
  readonly daemonsKilled: number;
  readonly deploymentsFailed: number;
  readonly finalInstances: number;
  readonly finalSpotInstances: number;
  readonly finalOutdatedInstances: number;
  readonly finalWaitingTasks: number;
  readonly finalDeployments: number;
  readonly finalUsdPerHour: number;
  readonly services: readonly ServiceFigures[];
}

export interface Sample {
  /** Desired CPU and memory, in instances' worth. */
  readonly demandCpu: number;
  readonly demandMemory: number;
  readonly instances: number;
  readonly spotInstances: number;
  readonly waitingTasks: number;
  readonly usdPerHour: number;
}

export interface MeterView {
  /** From `settle` until now. */
  figures(): Figures;
  sample(): Sample;
}
