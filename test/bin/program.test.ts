import { describe, expect, it } from 'vitest';
import { cli, files } from '../support/cli';
import { scenario, web } from '../support/simulation';

const BASELINE = ['--policy', 'managed-scaling'];

describe('the command line', () => {
  it('has an example in the help of every command', async () => {
    const listed = (await cli(['--help'])).stdout.split('Commands:')[1].split('Examples:')[0];
    const names = [...listed.matchAll(/^ {2}(?!help)([a-z]+)/gm)].map(([, name]) => name);
    expect(names).toEqual(expect.arrayContaining(['simulate', 'plan', 'snapshot']));
    for (const name of names) {
      const example = expect.stringMatching(`Examples?:\n  ecs-headroom ${name}`);
      expect(await cli([name, '--help'])).toEqual({ code: 0, stdout: example, stderr: '' });
    }
  });

  it.each([
    ['simulat', 'Did you mean simulate?'],
    ['plan', '--cluster NAME or --snapshot FILE'],
    ['plan --cluster a --snapshot b', 'cannot be used with'],
    ['plan --snapshot missing.json', 'missing.json: there is no such file'],
    ['simulate -c headroomTasks', 'Write it as key=value'],
    ['simulate -c headromTasks=2', 'did you mean headroomTasks?'],
    ['simulate --policy best', 'headroom, ecs-deploy, managed-scaling'],
    ['simulate --target-capacity 90', 'needs --policy managed-scaling'],
    ['simulate --minutes soon', 'a whole number'],
    ['simulate --report missing/report.html', 'cannot write missing/report.html'],
  ])('exits with 2 on %s', async (line, message) => {
    const { code, stdout, stderr } = await cli(line.split(' '));
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  it('exits with 1 on a failure', async () => {
    const failure = { code: 1, stdout: '', stderr: 'error: this command must not reach AWS\n' };
    expect(await cli(['plan', '--cluster', 'prod'])).toEqual(failure);
  });
});

describe('simulate', () => {
  const day = `
durationMinutes: 30
groups: [{ desired: 3 }]
services:
  - { name: web, cpu: 1024, memory: 2048, trace: { file: data/requests.csv, peakTasks: 40 } }`;
  const traced = () => files({ 'day.yaml': day, 'data/requests.csv': 'minute;requests\r\n0;2,5\r\n10;10\r\n' });

  it('finds a trace beside its scenario, and prints a timeline and totals', async () => {
    const { code, stdout, stderr } = await cli(['simulate', traced()('day.yaml'), ...BASELINE]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(/00:28 +10\.0 +10 +█+\n/);
    expect(stdout).toMatch(/Instances at the end +10\n/);
    expect(stdout).toContain('Simulated, not measured on AWS');
    expect(stdout).toContain('The trace of web ends at minute 10');
  });

  it('shows progress on a terminal, apart from the result', async () => {
    const args = ['simulate', traced()('day.yaml'), ...BASELINE, '--json'];
    const { stdout, stderr } = await cli(args, undefined, { isTTY: true });
    expect(JSON.parse(stdout)).toMatchObject({ finalInstances: 10, quarantined: [] });
    expect(stderr).toContain('50%');
  });

  it('does not write the report over the scenario', async () => {
    const path = traced()('day.yaml');
    expect((await cli(['simulate', path, '--report', path])).stderr).toContain('it is the input');
  });

  it('keeps control characters in names away from the terminal', async () => {
    const name = 'main\x1b[2J\x9b\u202e';
    const path = files({
      'named.json': JSON.stringify(
        scenario({ durationMinutes: 5, groups: [{ name, desired: 3 }], services: [web(20)] }),
      ),
      'wrong.json': JSON.stringify({ ...scenario(), [name]: 1 }),
    });
    for (const [file, ...more] of [['named.json'], ['named.json', '--json'], ['wrong.json']]) {
      const { stdout, stderr } = await cli(['simulate', path(file), ...BASELINE, ...more]);
      expect(stdout + stderr).toContain('[2J');
      expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    }
  });
});
