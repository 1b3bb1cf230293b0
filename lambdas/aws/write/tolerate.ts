/** Whether the call succeeded. It throws only the errors that none of the predicates expects. */
export async function tolerate(call: Promise<unknown>, ...expected: ((error: unknown) => boolean)[]): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (expected.some((matches) => matches(error))) return false;
    throw error;
  }
}
