// Gives lines in one text's indentation that of another, going by the lines that both have.
import { indentOf, isBlank } from '../lines';
import type { Block } from './align';
import type { Reading } from './reading';

/** How one line is indented in each text. */
type Pair = [from: string, to: string];

const leadOf = (line: string): string => /^[ \t]*/.exec(line)![0];

export class Indenter {
  /** The lines that enclose the present place, outermost first. */
  private readonly enclosing: Pair[] = [['', '']];
  private readonly step: Pair;

  constructor(
    private readonly from: Reading,
    private readonly to: Reading,
    blocks: Block[],
  ) {
    this.step = usualStep(blocks.flatMap((block) => this.pairsOf(block)));
  }

  /** Call it for each block, from the top. */
  pass(block: Block): void {
    for (const pair of this.pairsOf(block)) {
      while (this.enclosing.length > 1 && indentOf(this.enclosing.at(-1)![0]) >= indentOf(pair[0])) this.enclosing.pop();
      this.enclosing.push(pair);
    }
  }

  /** Lines `start` to `end` of a text in the old indentation. `near` are the blocks that they replace or precede. */
  indent(text: Reading, start: number, end: number, near: Block[]): string[] {
    const known = new Map(near.flatMap((block) => this.pairsOf(block)).reverse());
    let opening: Pair = ['', ''];
    return text.lines.slice(start, end).map((line, index) => {
      if (isBlank(line) || text.literalLines.has(start + index)) return line;
      const lead = leadOf(line);
      // A docstring's or a comment's lines keep their places under its first.
      const continues =
        index > 0 && (text.tokens[text.firstToken[start + index]!]?.continues ?? false) && lead.startsWith(opening[0]);
      if (continues) return opening[1] + line.slice(opening[0].length);
      opening = [lead, known.get(lead) ?? this.leadFor(lead)];
      return opening[1] + line.slice(lead.length);
    });
  }

  private leadFor(lead: string): string {
    const [from, to] = this.enclosing.findLast(([from]) => lead.startsWith(from))!;
    let [steps, rest] = [0, lead.slice(from.length)];
    for (; rest.startsWith(this.step[0]); rest = rest.slice(this.step[0].length)) steps++;
    return to + this.step[1].repeat(steps) + rest;
  }

  /** None where the block starts in the middle of a string, a comment or one of Python's statements. */
  private pairsOf({ aStart, bStart, blank }: Block): Pair[] {
    const first = this.from.tokens[this.from.firstToken[aStart]!];
    const tells = !blank && !first?.continues && (this.from.language !== 'python' || first?.kind === 'level');
    return tells ? [[leadOf(this.from.lines[aStart]!), leadOf(this.to.lines[bStart]!)]] : [];
  }
}

/** What each text most often adds for one level. */
function usualStep(pairs: Pair[]): Pair {
  const counts = new Map<string, number>();
  pairs.forEach(([from, to], index) => {
    const [aboveFrom, aboveTo] = pairs[index - 1] ?? ['', ''];
    const step = `${from.slice(aboveFrom.length)}|${to.slice(aboveTo.length)}`;
    if (from.length > aboveFrom.length && to.length > aboveTo.length) counts.set(step, (counts.get(step) ?? 0) + 1);
  });
  const [most] = [...counts].sort(([, x], [, y]) => y - x)[0] ?? [' | '];
  return most.split('|') as Pair;
}
