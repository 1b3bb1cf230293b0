import pLimit from 'p-limit';

const MOST_AT_ONCE = 10;

/** Like `Promise.all` over `map`, but a few at a time, and starting no more once one has failed. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  if (items.length <= MOST_AT_ONCE) return Promise.all(items.map((item) => work(item)));
  const limit = pLimit(MOST_AT_ONCE);
  try {
    return await Promise.all(items.map((item) => limit(work, item)));
  } finally {
    limit.clearQueue();
  }
}
