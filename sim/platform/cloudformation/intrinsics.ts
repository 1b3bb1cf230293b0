import * as z from 'zod';
import { ACCOUNT, REGION } from '../../cloud';
import { isRecord, STACK_NAME, understand } from '../template';

export const STACK_ID = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${STACK_NAME}/00000000-0000-4000-8000-000000000000`;

const PSEUDO_PARAMETERS: Readonly<Record<string, string>> = {
  'AWS::AccountId': ACCOUNT,
  'AWS::Partition': 'aws',
  'AWS::Region': REGION,
  'AWS::StackId': STACK_ID,
  'AWS::StackName': STACK_NAME,
  'AWS::URLSuffix': 'amazonaws.com',
};

const attributeSchema = z.tuple([z.string(), z.string()]);
const joinSchema = z.tuple([z.string(), z.array(z.string())]);

/** Gives a resource's attribute, or without one its `Ref`. */
export type Lookup = (logicalId: string, attribute?: string) => string;

export function resolve(value: unknown, lookup: Lookup): unknown {
  if (Array.isArray(value)) return value.map((item) => resolve(item, lookup));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, resolve(inner, lookup)] as const);
  const [name = '', argument] = entries[0] ?? [];
  if (name === 'Ref') return PSEUDO_PARAMETERS[String(argument)] ?? lookup(String(argument));
  if (name === 'Fn::GetAtt') return lookup(...understand(attributeSchema, argument, name));
  if (name === 'Fn::Join') {
    const [separator, parts] = understand(joinSchema, argument, name);
    return parts.join(separator);
  }
  if (name.startsWith('Fn::')) throw new Error(`The simulator does not understand ${name}.`);
  return Object.fromEntries(entries);
}

/** The logical ids that a value refers to. */
export function references(value: unknown): string[] {
  const found: string[] = [];
  resolve(value, (logicalId) => {
    found.push(logicalId);
    return logicalId;
  });
  return found;
}
