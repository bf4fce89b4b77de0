// Gives lines in one text's indentation that of another, going by the lines that both have.
import { indentOf, isBlank, leadOf } from '../lines';
import type { Span } from '../match';
import { dashesOf } from './languages';
import { isLiteral, type Reading } from './reading';

/** Where each text has the same line. */
export type SharedLine = Pick<Span, 'aStart' | 'bStart'>;

/** How one line is indented in each text. */
type Pair = [from: string, to: string];

export class Indenter {
  /** The lines that enclose the present place, outermost first. */
  private readonly enclosing: Pair[];
  private readonly step: Pair;

  constructor(
    private readonly from: Reading,
    private readonly to: Reading,
    shared: SharedLine[],
  ) {
    const pairs = shared.flatMap((line) => this.pairsOf(line));
    const [fromStep, toStep] = usualStep(pairs) ?? [ownStep(from), ownStep(to)];
    this.step = fromStep && toStep ? [fromStep, toStep] : [' ', ' '];
    this.enclosing = [this.outermost(pairs)];
  }

  /** Call it for each shared line, from the top. */
  pass(line: SharedLine): void {
    for (const pair of this.pairsOf(line)) enter(this.enclosing, pair);
  }

  /** Lines `start` to `end` of a text in the old indentation. `near` are the shared lines that they replace or precede. */
  indent(text: Reading, start: number, end: number, near: SharedLine[]): string[] {
    const known = new Map(near.flatMap((line) => this.pairsOf(line)).reverse());
    const enclosing = [...this.enclosing];
    let opening: Pair | undefined;
    return text.lines.slice(start, end).map((line, index) => {
      const at = start + index;
      if (isBlank(line) || isLiteral(text, at)) return line;
      const lead = layoutOf(text, at);
      const rest = line.slice(lead.length);
      if (text.tokens[text.firstToken[at]!]?.continues) {
        // The lines of a docstring, a comment or a YAML block keep their places under its first.
        const under = opening && lead.startsWith(opening[0]) ? opening[1] + lead.slice(opening[0].length) : undefined;
        const beside = known.get(lead);
        return ((text.margins.has(at) ? (beside ?? under) : (under ?? beside)) ?? this.leadFor(lead, enclosing)) + rest;
      }
      const dashes = text.language === 'yaml' ? dashesOf(line) : '';
      opening = [lead, known.get(lead) ?? this.leadFor(lead, enclosing)];
      for (const pair of withItem(opening, dashes, dashes)) enter(enclosing, pair);
      if (dashes) known.delete(enclosing.at(-1)![0]);
      return opening[1] + rest;
    });
  }

  private leadFor(lead: string, enclosing: Pair[]): string {
    const [from, to] = enclosing.findLast(([from]) => lead.startsWith(from)) ?? ['', ''];
    let [steps, rest] = [0, lead.slice(from.length)];
    for (; rest.startsWith(this.step[0]); rest = rest.slice(this.step[0].length)) steps++;
    return to + this.step[1].repeat(steps) + rest;
  }

  /** The shallowest pair, less the levels that both have. Something is left where the lines were moved to another depth. */
  private outermost(pairs: Pair[]): Pair {
    let [from, to] = pairs.reduce((least, pair) => (pair[0].length < least[0].length ? pair : least), pairs[0] ?? ['', '']);
    const [fromStep, toStep] = this.step;
    while (from.endsWith(fromStep) && to.endsWith(toStep))
      [from, to] = [from.slice(0, -fromStep.length), to.slice(0, -toStep.length)];
    return [from, to];
  }

  private pairsOf({ aStart, bStart }: SharedLine): Pair[] {
    const { from, to } = this;
    if (!showsDepth(from, aStart) || isBlank(to.lines[bStart] ?? '')) return [];
    const pair: Pair = [layoutOf(from, aStart), layoutOf(to, bStart)];
    const mayBeItem = from.language === 'yaml' && !from.margins.has(aStart);
    return mayBeItem ? withItem(pair, dashesOf(from.lines[aStart]!), dashesOf(to.lines[bStart]!)) : [pair];
  }
}

/** The blanks at the start of a line that are not content. */
const layoutOf = ({ lines, margins }: Reading, line: number): string => leadOf(lines[line]!).slice(0, margins.get(line));

/** Not so in the middle of a string, a comment or one of Python's statements. */
export function showsDepth(text: Reading, line: number): boolean {
  const first = text.tokens[text.firstToken[line]!];
  if (isBlank(text.lines[line] ?? '') || isLiteral(text, line)) return false;
  return text.margins.has(line) || (!first?.continues && (text.language !== 'python' || first?.kind === 'level'));
}

/** What follows the dash of a YAML item is a level of its own, whatever the usual step. */
function withItem([from, to]: Pair, fromDashes: string, toDashes: string): Pair[] {
  const item: Pair = [from + ' '.repeat(fromDashes.length), to + ' '.repeat(toDashes.length)];
  return fromDashes ? [[from, to], item] : [[from, to]];
}

function enter(enclosing: Pair[], pair: Pair): void {
  while (enclosing.length > 1 && indentOf(enclosing.at(-1)![0]) >= indentOf(pair[0])) enclosing.pop();
  enclosing.push(pair);
}

/** What each text most often adds for one level. */
function usualStep(pairs: Pair[]): Pair | undefined {
  const counts = new Map<string, number>();
  pairs.forEach(([from, to], index) => {
    const [aboveFrom, aboveTo] = pairs[index - 1] ?? [from, to];
    const step = `${from.slice(aboveFrom.length)}|${to.slice(aboveTo.length)}`;
    if (from.length > aboveFrom.length && to.length > aboveTo.length) counts.set(step, (counts.get(step) ?? 0) + 1);
  });
  return [...counts].sort(([, x], [, y]) => y - x)[0]?.[0].split('|') as Pair | undefined;
}

function ownStep(text: Reading): string | undefined {
  const leads = text.lines.flatMap((_, line) => (showsDepth(text, line) ? layoutOf(text, line) : []));
  return usualStep(leads.map((lead) => [lead, lead]))?.[0];
}
