// Reads JSX for the lexer. Its text is not code: quotes and slashes open nothing there, and a blank beside a tag is content.

/** What the lexer is inside of. An `element` is a tag that children follow. */
export type Nesting = 'brace' | 'placeholder' | 'tag' | 'element' | 'children';

export interface JsxPiece {
  source: string;
  /** Nothing for layout. */
  key?: string;
}

const TAG_START = /<(?:([A-Za-z_$][\w$.:-]*)|(?=>))/y;
const IN_TAG = /"[^"]*"|'[^']*'|[\w$.:\x80-\xff-]+|[/=]?>|[^\s{}/]/y;
const IN_CHILDREN = /<\/|\{(?:" "|' ')\}|[ \t\r\n]+|<|[^<{ \t\r\n]+/y;

export class JsxReader {
  /** A name that no tag closes has no children. It may also be a type's, as in `<T>(value: T) => value`. */
  private readonly closed: Set<string>;

  constructor(
    private readonly text: string,
    private readonly nesting: Nesting[],
  ) {
    this.closed = new Set(Array.from(text.matchAll(/<\/([\w$.:-]*)\s*>/g), ([, name]) => name!));
  }

  /** Nothing where the lexer must read on by itself. */
  read(at: number, startsValue: () => boolean): JsxPiece | undefined {
    const inside = this.nesting.at(-1);
    if (inside === 'tag' || inside === 'element') return this.inTag(at);
    if (inside === 'children') return this.tagStart(at) ?? this.inChildren(at);
    return this.text[at] === '<' && startsValue() ? this.tagStart(at) : undefined;
  }

  private match(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.text);
  }

  private tagStart(at: number): JsxPiece | undefined {
    const found = this.match(TAG_START, at);
    if (!found) return undefined;
    this.nesting.push(this.closed.has(found[1] ?? '') ? 'element' : 'tag');
    return { source: found[0], key: found[0] };
  }

  private inTag(at: number): JsxPiece | undefined {
    const source = this.match(IN_TAG, at)?.[0];
    if (source === '<') this.nesting.push('tag');
    if (source === '/>') this.nesting.pop();
    if (source === '>' && this.nesting.pop() === 'element') this.nesting.push('children');
    return source ? { source, key: source.replace(/^'([^]*)'$/, '"$1"') } : undefined;
  }

  private inChildren(at: number): JsxPiece | undefined {
    const source = this.match(IN_CHILDREN, at)?.[0];
    if (!source) return undefined;
    if (source === '</') this.nesting.splice(-1, 1, 'tag');
    // Between two words a line break reads as one blank. Beside a tag it reads as nothing.
    const partsWords = source === ' ' && !/[>}]/.test(this.text[at - 1]!) && !/[<{]/.test(this.text[at + 1] ?? '');
    if (partsWords || source.includes('\n')) return { source };
    return { source, key: source.startsWith('{') ? ' ' : source };
  }
}
