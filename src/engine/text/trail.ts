// Follows a text's lines back through its earlier versions.
import { alignLines } from './form/align';
import { isFiller, withoutBom, withoutEol } from './lines';

export class LineTrail {
  /** By line of the present version: the lines of the first text that it became, until they have an author. */
  private became: (number[] | undefined)[];
  /** Lines that nobody known wrote, by their text. An undo may have brought them back, so they may turn up again. */
  private readonly strays = new Map<string, number[][]>();
  private readonly unclaimed: Set<number>;

  constructor(
    private readonly path: string,
    private lines: string[],
  ) {
    this.lines = withoutBom(lines);
    this.became = lines.map((_, line) => [line]);
    this.unclaimed = new Set(lines.keys());
  }

  get isFinished(): boolean {
    return this.unclaimed.size === 0;
  }

  /** Moves to an earlier version. With `claims`, the lines that it lacks have found their author, and are returned. */
  stepBack(version: string[], claims: boolean): number[] {
    const earlier = withoutBom(version);
    const parts: (number[] | undefined)[][] = [];
    const claimed: number[] = [];
    let done = 0;
    for (const { aStart, aEnd, bStart, bEnd, reformatted } of alignLines(this.path, earlier, this.lines)) {
      const [old, carried] = [earlier.slice(aStart, aEnd), this.became.slice(bStart, bEnd)];
      parts.push(this.became.slice(done, bStart), reformatted ? spread(carried, old.length) : this.reclaim(old));
      done = bEnd;
      if (reformatted) continue;
      carried.forEach((lines, index) => {
        if (lines && claims) claimed.push(...lines.filter((line) => this.unclaimed.delete(line)));
        else if (lines) this.lose(this.lines[bStart + index]!, lines);
      });
    }
    this.became =
      parts.length > MOST_ARGUMENTS
        ? [...parts, this.became.slice(done)].flat()
        : this.became.slice(0, 0).concat(...parts, this.became.slice(done));
    this.lines = earlier;
    return claimed;
  }

  private lose(text: string, lines: number[]): void {
    if (!this.strays.get(withoutEol(text))?.push(lines)) this.strays.set(withoutEol(text), [lines]);
  }

  /** Blank lines and braces come back only along with a line that says something. */
  private reclaim(old: string[]): (number[] | undefined)[] {
    const isBack = old.some((line) => !isFiller(line) && this.strays.get(withoutEol(line))?.length);
    return old.map((line) => (isBack ? this.strays.get(withoutEol(line))?.shift() : undefined));
  }
}

/** `concat` is many times quicker than `flat`, but takes its lists as arguments. */
const MOST_ARGUMENTS = 10_000;

/** Shares out what some lines became among the `count` lines that were reformatted into them. */
function spread(carried: (number[] | undefined)[], count: number): (number[] | undefined)[] {
  return Array.from({ length: count }, (_, index) => {
    const start = Math.floor((index * carried.length) / count);
    return carried
      .slice(start, Math.max(start + 1, Math.floor(((index + 1) * carried.length) / count)))
      .flatMap((lines) => lines ?? []);
  });
}
