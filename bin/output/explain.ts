import { actionName } from '../../sim/report/totals';
import type { Explanation } from '../explain';
import { columns, counted, indented, section } from './text';
import { span } from './time';

export function explainLines(explanation: Explanation, now: number): string[] {
  const { service, cause, desired, running, pending, pendingSince, waitingSince, lastEvent, lastStop } = explanation;
  const since = (time: string) => span(now - Date.parse(time));
  const verdict = `Capacity is ${explanation.capacityIsCause ? '' : 'not '}the cause. ${cause}`;
  const oldest = pendingSince ? `, the oldest for ${since(pendingSince)}` : '';
  return [
    cause ? verdict : 'It is not short of tasks.',
    `${service} runs ${running} of ${counted(desired, 'task')}, with ${pending} pending${oldest}.`,
    ...section(
      waitingSince ? `Waiting for ${since(waitingSince)}` : 'Waiting',
      columns(
        explanation.waiting.map(({ count, reason }) => [`${count}`, reason]),
        [0],
      ),
    ),
    ...(lastEvent ? section(`ECS's last event, ${since(lastEvent.at)} ago`, indented([lastEvent.message])) : []),
    ...(lastStop ? section(`Its last task to stop, ${since(lastStop.at)} ago`, indented([lastStop.reason])) : []),
    ...section(
      'What we did',
      columns(
        explanation.done.map((entry) => [`${since(entry.at)} ago`, actionName(entry), entry.subject, entry.reason]),
      ),
    ),
    ...section(
      'What the next decision would launch',
      indented(
        explanation.toLaunch.map(({ group, count, reason }) => `${counted(count, 'instance')} in ${group}: ${reason}`),
      ),
    ),
  ];
}
