import { MINUTE } from '../names';
import type { Region } from '../region';
import { refuse } from './operation';

const TOKEN_LIFE_MS = 15 * MINUTE;

interface Rules {
  readonly usual: number;
  readonly least?: number;
  readonly most: number;
  /** The name of the error for a bad size or token. */
  readonly error: string;
}

/** Pages one action's results. The list is made once, for the first page, so paging costs no more than listing. */
export class Pager<Item> {
  private readonly listings = new Map<string, readonly Item[]>();
  private listingsMade = 0;

  constructor(
    private readonly region: Region,
    private readonly rules: Rules,
  ) {}

  page(
    asked: number | undefined,
    token: string | undefined,
    list: () => readonly Item[],
  ): [Item[], string | undefined] {
    const { usual, least = 1, most, error } = this.rules;
    if (asked !== undefined && (asked < least || asked > most)) {
      refuse(error, `The page size must be between ${least} and ${most}, not ${asked}.`);
    }
    const [id = '', offset = 0] = token ? token.split('@') : [String(++this.listingsMade)];
    const items = token ? (this.listings.get(id) ?? refuse(error, 'The token is invalid.')) : list();
    const end = Number(offset) + (asked ?? usual);
    if (!token && end < items.length) {
      this.listings.set(id, items);
      this.region.after(TOKEN_LIFE_MS, () => this.listings.delete(id));
    }
    return [items.slice(Number(offset), end), end < items.length ? `${id}@${end}` : undefined];
  }
}
