// Timing contenders in turns, and holding the results against targets.

export const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1];

/** Medians of runs that take turns, so that a change in the machine's load falls on all alike. */
export function sideBySide<Name extends string>(contenders: Record<Name, () => number>, runs = 21) {
  const entries = Object.entries<() => number>(contenders);
  const rounds = Array.from({ length: runs + 1 }, () => entries.map(([, run]) => run())).slice(1);
  return Object.fromEntries(entries.map(([name], index) => [name, median(rounds.map((round) => round[index]))])) as Record<
    Name,
    number
  >;
}

export const targets: Record<string, string>[] = [];
export function target(what: string, value: number, bound: { atMost?: number; atLeast?: number }, unit = '×') {
  const holds = value <= (bound.atMost ?? Infinity) && value >= (bound.atLeast ?? 0);
  const limit = bound.atLeast ? `at least ${bound.atLeast}` : `at most ${bound.atMost}`;
  targets.push({ what, measured: value.toFixed(2) + unit, target: limit + unit, verdict: holds ? 'holds' : 'MISSED' });
  console.error(Object.values(targets.at(-1) ?? {}).join(' | '));
}
