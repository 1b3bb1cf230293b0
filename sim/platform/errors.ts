/** An error with the fields that the SDK gives one from a service. */
export function serviceError(name: string, message: string, httpStatusCode = 400): Error {
  const $fault = httpStatusCode >= 500 ? 'server' : 'client';
  // Its stack would show only the simulator, and taking one costs more than the rest of the call.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const error = new Error(message);
  Error.stackTraceLimit = stackTraceLimit;
  return Object.assign(error, { name, $fault, $metadata: { httpStatusCode } });
}

export const namedError = (name: string, message: string): Error => Object.assign(new Error(message), { name });

export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));
