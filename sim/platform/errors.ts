/** An error with the fields that the SDK gives one from a service. */
export function serviceError(name: string, message: string, httpStatusCode = 400): Error {
  const $fault = httpStatusCode >= 500 ? 'server' : 'client';
  return Object.assign(new Error(message), { name, $fault, $metadata: { httpStatusCode } });
}

export const namedError = (name: string, message: string): Error => Object.assign(new Error(message), { name });

export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));
