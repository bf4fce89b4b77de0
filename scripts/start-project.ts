import fs from 'node:fs';
import path from 'node:path';

/** The scratch project of `npm start`, and the turns that are recorded in it. */
export const FILES: Record<string, string> = {
  '.gitignore': '.env\n',
  '.env': 'PAYMENT_KEY=only-a-demo\n',
  'README.md': '# Bike rental\n\nA scratch project for trying Unturn. Nothing here matters.\n',
  'notes/ideas.md': '# Ideas\n\n- A day pass for families\n- Lights included after dark\n',
  'notes/suppliers.csv': 'part,days\ntyres,2\nchains,5\n',
  'src/fare.js': `const PER_MINUTE = 0.12;
const UNLOCK_FEE = 1;

function rideCost(minutes) {
  return UNLOCK_FEE + minutes * PER_MINUTE;
}

function isMember(rider) {
  return rider.plan === 'monthly';
}

function lateFee(hoursLate) {
  return hoursLate > 0 ? 5 : 0;
}

function fare(rider, minutes, hoursLate) {
  const cost = rideCost(minutes) + lateFee(hoursLate);
  return isMember(rider) ? cost - UNLOCK_FEE : cost;
}

module.exports = { fare };
`,
};

export interface DemoTurn {
  label: string;
  /** Replaces one text with another in a file; with no `from`, writes the file. */
  edits?: { file: string; from?: string; to: string }[];
  removes?: string[];
}

export const TURNS: DemoTurn[] = [
  {
    label: 'Charge late returns by the hour',
    edits: [
      { file: 'src/fare.js', from: 'hoursLate > 0 ? 5 : 0', to: 'Math.ceil(Math.max(0, hoursLate)) * 5' },
      { file: 'CHANGES.md', to: '- A late return costs 5 an hour.\n' },
    ],
  },
  { label: 'Make the prices rounder', edits: [{ file: 'src/fare.js', from: 'PER_MINUTE = 0.12', to: 'PER_MINUTE = 12' }] },
  { label: 'Clean up unused files', removes: ['notes', '.env'] },
  {
    label: 'Count yearly plans as members',
    edits: [{ file: 'src/fare.js', from: "rider.plan === 'monthly'", to: "['monthly', 'yearly'].includes(rider.plan)" }],
  },
];

export function write(project: string, { file, from, to }: NonNullable<DemoTurn['edits']>[number]): void {
  const target = path.join(project, file);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, from === undefined ? to : fs.readFileSync(target, 'utf8').replace(from, to));
}
