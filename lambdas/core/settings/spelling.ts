const bare = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** People leave a name's unit off, guess another, or write the singular. */
const stem = (name: string): string =>
  bare(name)
    .replace(/(minutes|seconds|percent|days|arn|key)$/, '')
    .replace(/ies$/, 'y');

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (const [line, letter] of [...from].entries()) {
    const next = [line + 1];
    for (const [column, other] of [...to].entries()) {
      const [replaced = 0, dropped = 0] = row.slice(column);
      next.push(Math.min(replaced + (letter === other ? 0 : 1), dropped + 1, (next[column] ?? 0) + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

const MOST_TYPOS = 2;
/** Three edits from a short name is another word: "customer" does not mean "clusters". */
const MOST_TYPOS_IN_LONG_NAME = 3;
const LONG_NAME = 10;

/** The name that was probably meant, if any is close. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  return names
    .map((name) => ({
      name,
      typos: Math.min(editDistance(bare(typed), bare(name)), editDistance(stem(typed), stem(name))),
    }))
    .filter(({ name, typos }) => typos <= (stem(name).length < LONG_NAME ? MOST_TYPOS : MOST_TYPOS_IN_LONG_NAME))
    .sort((a, b) => a.typos - b.typos)[0]?.name;
}
