// The cluster query language. `and` binds tighter than `or`, and a pattern must match a whole value.
import { RE2JS } from 're2js';
import type { Instance } from '../ec2/instance';
import { AGENT_VERSION } from '../names';

type Queried = Pick<Instance, 'id' | 'attributes' | 'tasks' | 'agentConnected' | 'registeredAt' | 'countTasks'>;
export type Query = (instance: Queried) => boolean;
type Test = (value: string) => boolean;

const SUBJECTS: Readonly<Record<string, (instance: Queried) => string[]>> = {
  'task:group': (instance) => [...instance.tasks].map((task) => task.demand.group),
  agentConnected: (instance) => [String(instance.agentConnected)],
  agentVersion: () => [AGENT_VERSION],
  ec2InstanceId: (instance) => [instance.id],
  registeredAt: (instance) => [new Date(instance.registeredAt).toISOString()],
  runningTasksCount: (instance) => [String(instance.countTasks('RUNNING'))],
};

const SYMBOLS: Readonly<Record<string, string>> = {
  '==': 'equals',
  '!=': 'not_equals',
  '>': 'greater_than',
  '>=': 'greater_than_equal',
  '<': 'less_than',
  '<=': 'less_than_equal',
  '=~': 'matches',
  '!~': 'not_matches',
  '!exists': 'not_exists',
  '!in': 'not_in',
};

const OPERATOR =
  /^(?:[=!]~|[=!<>]=|[<>]|(?:!|not_)?(?:exists|in)\b|(?:not_)?(?:equals|matches)\b|(?:greater|less)_than(?:_equal)?\b)/;

const unquoted = (text: string): string => text.trim().replace(/^(['"])(.*)\1$/, '$2');

function compare(value: string, argument: string): number {
  const difference = Number(value) - Number(argument);
  return Number.isNaN(difference) ? value.localeCompare(argument, 'en', { numeric: true }) : difference;
}

class Parser {
  private rest: string;

  constructor(private readonly expression: string) {
    this.rest = expression.trim();
  }

  whole(): Query {
    const query = this.anyOf();
    return this.rest ? this.fail('the end') : query;
  }

  private anyOf(): Query {
    const parts = [this.allOf()];
    while (this.take(/^(?:or\b|\|\|)/)) parts.push(this.allOf());
    return (instance) => parts.some((part) => part(instance));
  }

  private allOf(): Query {
    const parts = [this.term()];
    while (this.take(/^(?:and\b|&&)/)) parts.push(this.term());
    return (instance) => parts.every((part) => part(instance));
  }

  private term(): Query {
    if (this.take(/^(?:not\b|!)/)) {
      const negated = this.term();
      return (instance) => !negated(instance);
    }
    if (!this.take(/^\(/)) return this.comparison();
    const inner = this.anyOf();
    return this.take(/^\)/) ? inner : this.fail('")"');
  }

  private comparison(): Query {
    const values = this.subject();
    const written = this.take(OPERATOR) ?? this.fail('an operator');
    const operator = SYMBOLS[written] ?? written;
    const negated = operator.startsWith('not_');
    const test = this.test(operator.replace('not_', ''));
    return (instance) => values(instance).some(test) !== negated;
  }

  private subject(): (instance: Queried) => string[] {
    const subject = this.take(/^[\w:./\\-]+/) ?? '';
    if (!subject.startsWith('attribute:')) {
      return (Object.hasOwn(SUBJECTS, subject) && SUBJECTS[subject]) || this.fail('a subject');
    }
    const name = subject.slice('attribute:'.length);
    return ({ attributes }) => {
      const value = attributes.get(name);
      return value === undefined ? [] : [value];
    };
  }

  private test(operator: string): Test {
    if (operator === 'exists') return () => true;
    if (operator === 'in') {
      const list = this.take(/^\[[^\]]*\]/) ?? this.fail('a list');
      const items = list.slice(1, -1).split(',').map(unquoted);
      return (value) => items.includes(value);
    }
    const argument = this.argument();
    if (operator === 'equals') return (value) => value === argument;
    if (operator === 'matches') {
      const pattern = RE2JS.compile(argument);
      return (value) => pattern.matches(value);
    }
    const sign = operator.startsWith('greater') ? 1 : -1;
    const orEqual = operator.endsWith('_equal');
    return (value) => sign * compare(value, argument) > 0 || (orEqual && compare(value, argument) === 0);
  }

  /** A bare argument ends at a space, or at a parenthesis that it did not open. */
  private argument(): string {
    const quoted = this.take(/^(?:'[^']*'|"[^"]*")/);
    if (quoted) return unquoted(quoted);
    let length = 0;
    for (let depth = 0; /\S/.test(this.rest.charAt(length)); length++) {
      if (this.rest[length] === '(') depth++;
      if (this.rest[length] === ')' && --depth < 0) break;
    }
    return length > 0 ? this.advance(length) : this.fail('a value');
  }

  private take(pattern: RegExp): string | undefined {
    const match = pattern.exec(this.rest);
    return match ? this.advance(match[0].length) : undefined;
  }

  private advance(length: number): string {
    const taken = this.rest.slice(0, length);
    this.rest = this.rest.slice(length).trimStart();
    return taken;
  }

  private fail(expected: string): never {
    throw new Error(`Cannot read the expression "${this.expression}": expected ${expected} at "${this.rest}".`);
  }
}

export const parseQuery = (expression: string): Query => new Parser(expression).whole();
