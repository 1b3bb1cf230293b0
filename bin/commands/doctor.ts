import {
  type Context,
  contextOption,
  type Define,
  examples,
  jsonOption,
  type ReportOptions,
  withTargetOptions,
} from '../options';
import { doctorLines } from '../output/doctor';
import { counted } from '../output/text';

export const doctor: Define = (program, io) =>
  withTargetOptions(
    program
      .command('doctor')
      .description('find what would stop a cluster from scaling, before or after deploying, and say how to fix it')
      .addOption(contextOption())
      .addOption(jsonOption()),
  )
    .addHelpText('after', examples('doctor --cluster prod', 'doctor --cluster prod -c clusterTagKey=EcsCluster'))
    .action(async (options: ReportOptions & { context?: Context }) => {
      const [{ findTarget, reading }, { examine }] = await Promise.all([import('../target'), import('../doctor')]);
      const diagnosis = await reading(io, await findTarget(io, options), (target) => examine(target, options.profile));
      if (options.json) io.printJson(diagnosis);
      else io.print(doctorLines(diagnosis));
      const problems = diagnosis.findings.filter(({ level }) => level === 'problem').length;
      if (problems > 0) throw new Error(`${counted(problems, 'problem')} to fix`);
    });
