/** Markup. Whatever else goes into the `html` template is text, and is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | false | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === 'string') return content.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return content ? content.map(markupOf).join('') : '';
}

export const html = (parts: TemplateStringsArray, ...contents: Content[]): Html =>
  new Html(String.raw({ raw: parts }, ...contents.map(markupOf)));

/** For a script element, which a `</script>` in any string would end. */
export const embeddedJson = (value: unknown): Html => new Html(JSON.stringify(value).replaceAll('<', '\\u003c'));
