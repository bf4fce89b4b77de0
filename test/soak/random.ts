/** A small seeded generator (mulberry32), so that any failure can be run again from its seed. */
export function randomFrom(seed: number) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(next() * limit);
  return { next, below, pick: <T>(items: readonly T[]) => items[below(items.length)] };
}

/** A script that makes, edits, moves and deletes files and folders among few names, so that they often collide. */
export function randomChanges(random: ReturnType<typeof randomFrom>, count: number) {
  const place = () => Array.from({ length: 1 + random.below(3) }, () => random.pick(['p', 'q', 'r'])).join('/');
  const change = () =>
    random.pick([
      `mkdir -p ${place()}`,
      `mkdir -p ${place()}`,
      `echo ${random.next()} >${place()}`,
      `echo ${random.next()} >${place()}/f`,
      `rm -rf ${place()}`,
      `mv ${place()} ${place()}`,
    ]);
  return Array.from({ length: count }, () => `${change()} || true`).join('\n');
}
