import { createScanner, getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { lineEnding, Untouchable } from './files';

export type JsonPath = (string | number)[];

/**
 * A JSON file with comments, edited in place. jsonc-parser's own `modify` reformats the lines around an edit and moves
 * comments; here `remove` is the exact inverse of `add`, and no other byte changes.
 */
export class JsonText {
  private root: Node;

  constructor(public text: string) {
    this.root = parseRoot(text);
  }

  get(path: JsonPath): unknown {
    const node = this.find(path);
    // Through JSON, because jsonc-parser's objects have no prototype and so equal no other.
    return node && JSON.parse(JSON.stringify(getNodeValue(node)));
  }

  /** Appends to the array at `path`, or with a `key` to the object there. */
  add(path: JsonPath, value: unknown, key?: string): void {
    const parent = this.find(path) as Node;
    const last = parent.children?.at(-1);
    const close = end(parent) - 1;
    const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
    const eol = lineEnding(this.text);

    if (last && !this.startsLine(last.offset)) return this.splice(end(last), end(last), `, ${name}${JSON.stringify(value)}`);
    // After the last thing in the container, so that a comment stays on the line that it describes.
    const at = this.text.slice(0, close).trimEnd().length;
    const compact = parent.parent && !this.text.trim().includes('\n');
    const commented = at > parent.offset + 1 && !this.startsLine(close);
    if (!last && (compact || commented)) return this.splice(at, at, name + JSON.stringify(value));

    const indent = last ? this.indentAt(last.offset) : this.indentAt(parent.offset) + this.indentUnit();
    const item = eol + indent + name + this.render(value, indent);
    if (!last) return this.splice(at, at, this.startsLine(close) ? item : item + eol + this.indentAt(parent.offset));
    if (this.commaAfter(last) !== undefined) return this.splice(at, at, `${item},`);
    this.splice(end(last), at, `,${this.text.slice(end(last), at)}${item}`);
  }

  replace(path: JsonPath, value: unknown): void {
    const node = this.find(path) as Node;
    const inline = !this.text.slice(node.offset, end(node)).includes('\n');
    this.splice(node.offset, end(node), inline ? JSON.stringify(value) : this.render(value, this.indentAt(node.offset)));
  }

  remove(path: JsonPath): void {
    const value = this.find(path) as Node;
    const node = value.parent?.type === 'property' ? value.parent : value;
    const parent = node.parent as Node;
    const siblings = parent.children as Node[];
    const previous = siblings[siblings.indexOf(node) - 1];
    const after = this.commaAfter(node);
    const comma = after ?? (previous && this.commaAfter(previous));

    let start = this.text.slice(0, node.offset).trimEnd().length;
    // The line break before the item may be what ends a comment.
    if (this.startsLine(node.offset) && !/^,?[ \t]*\r?\n/.test(this.text.slice(end(node)))) start = node.offset;
    const cuts: [number, number][] = [[start, end(node)]];
    if (comma !== undefined) cuts.push([comma, comma + 1]);
    const cut = cuts.sort(([a], [b]) => b - a).reduce((text, [from, to]) => text.slice(0, from) + text.slice(to), this.text);

    const close = end(parent) - 1 - (this.text.length - cut.length);
    const emptied = cut.slice(parent.offset + 1, close).trim() === '';
    this.text = emptied ? cut.slice(0, parent.offset + 1) + cut.slice(close) : cut;
    this.root = parseRoot(this.text);
  }

  private find(path: JsonPath): Node | undefined {
    // Of two equal keys, agents read the last.
    return path.reduce<Node | undefined>((node, step) => {
      if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
      if (node?.type !== 'object') return undefined;
      return node.children?.findLast((pair) => pair.children?.[0]?.value === step)?.children?.[1];
    }, this.root);
  }

  private splice(from: number, to: number, insert: string): void {
    this.text = this.text.slice(0, from) + insert + this.text.slice(to);
    this.root = parseRoot(this.text);
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(end(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  private lineBefore(offset: number): string {
    return this.text.slice(this.text.lastIndexOf('\n', offset - 1) + 1, offset);
  }

  private startsLine(offset: number): boolean {
    return this.lineBefore(offset).trim() === '';
  }

  private indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.lineBefore(offset))?.[0] ?? '';
  }

  private indentUnit(): string {
    return /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
  }

  private render(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.indentUnit()).replaceAll('\n', lineEnding(this.text) + indent);
  }
}

function end(node: Node): number {
  return node.offset + node.length;
}

function parseRoot(text: string): Node {
  const errors: ParseError[] = [];
  // A space for the byte-order mark keeps every offset true.
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    const reason = printParseErrorCode(error.error)
      .replace(/\B(?=[A-Z])/g, ' ')
      .toLowerCase();
    throw new Untouchable(`it is not valid JSON (line ${line}: ${reason})`);
  }
  if (root?.type !== 'object') throw new Untouchable('it does not hold a JSON object');
  return root;
}
