// npm run soak [-- --sequences N --authors N --git N --git-kills N --kills N --data-kills N --disk N --steps N --seed N]
import { parseArgs } from 'node:util';
import { runAuthorSequences } from './authors';
import { fillTheDiskWithData, killDataSteps } from './data';
import { killGitSteps, runGitSequences } from './git';
import { fillTheDisk, killAtRandom, raceWriters } from './mishaps';
import { runSequence } from './sequence';

const defaults = {
  sequences: 10_000,
  authors: 10_000,
  git: 500,
  'git-kills': 100,
  kills: 500,
  'data-kills': 100,
  disk: 40,
  steps: 20,
  seed: 1,
};
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' as const }])),
});
const options = { ...defaults, ...Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)])) };

async function main() {
  const totals = { sequences: 0, operations: 0, conflicts: 0, cautious: 0 };
  for (; totals.sequences < options.sequences; totals.sequences++) {
    const counts = await runSequence(options.seed + totals.sequences);
    for (const key of ['operations', 'conflicts', 'cautious'] as const) totals[key] += counts[key];
    if (totals.sequences % 500 === 499) console.error(`${totals.sequences + 1} sequences`);
  }
  if (options.sequences) console.log('Sequences:', totals);
  if (options.authors) {
    const { failures, ...counts } = await runAuthorSequences(options.seed, options.authors);
    console.log('Authors:', { ...counts, failures: failures.length });
    console.log(...new Set(failures.map((failure) => `${failure.split('\n').at(-1)}\n`)));
    if (failures.length) throw new Error(failures.slice(0, 3).join('\n\n'));
  }
  if (options.git) console.log('Git:', await runGitSequences(options.seed, options.git));
  if (options['git-kills']) console.log('Kills in git:', await killGitSteps(options.seed, options['git-kills']));
  if (options.kills) console.log('Kills:', await killAtRandom(options.kills, options.seed));
  if (options['data-kills']) console.log('Kills with data:', await killDataSteps(options['data-kills'], options.seed));
  if (options.steps) console.log('Racing writers:', await raceWriters(options.steps));
  if (options.disk) console.log('Full disk:', await fillTheDisk(options.disk));
  if (options.disk) console.log('Full disk with data:', await fillTheDiskWithData(options.disk));
  console.log('No byte was lost.');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
