// Turns that turnguard and turns.sh keep in the project's repository.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runGit, textIfFile } from '../base';
import type { Project } from './repository';

interface End {
  commit: string;
  at: number;
  subject: string;
}

export interface ForeignTurn {
  agent: string;
  conversation?: string;
  label: string;
  origin: string;
  before: End;
  after: End;
}

export async function foreignTurns(ws: Project): Promise<ForeignTurn[]> {
  if (!ws.repository.exists()) return [];
  const format = '--format=%(refname) %(objectname) %(committerdate:unix) %(subject)';
  const args = ['for-each-ref', '--sort=version:refname', format, 'refs/turnguard/', 'refs/turns/'];
  const listed = (await runGit(ws.repository.git, args)).toString();
  const ends = new Map<string, End>();
  for (const [, ref, commit, seconds, subject = ''] of listed.matchAll(/^(\S+) (\w+) (\d+)(?: (.*))?$/gm)) {
    ends.set(ref!, { commit: commit!, at: Number(seconds) * 1000, subject });
  }
  const elsewhere = sessionsElsewhere(ws);
  const turns: ForeignTurn[] = [];
  for (const [ref, before] of ends) {
    const origin = `${ref} ${before.commit}`;
    const [, session, number = ''] = /^refs\/turns\/(.+)\/(\d+)\/pre$/.exec(ref) ?? [];
    if (/^refs\/turnguard\/\d+-before$/.test(ref)) {
      const after = ends.get(ref.replace(/before$/, 'after'));
      if (after) turns.push({ origin, before, after, agent: 'turnguard', label: before.subject.replace(/^before: /, '') });
    } else if (session && !elsewhere.has(session)) {
      // An interrupted turn has no `post`, and lasts until the next prompt.
      const next = `refs/turns/${session}/${String(Number(number) + 1).padStart(number.length, '0')}/pre`;
      const after = ends.get(ref.replace(/pre$/, 'post')) ?? ends.get(next);
      if (after) turns.push({ origin, before, after, agent: 'turns.sh', conversation: session, label: `turn ${Number(number)}` });
    }
  }
  return turns.sort((a, b) => a.before.at - b.before.at);
}

/** Worktrees share their refs; turns.sh notes in each which session is its own. */
function sessionsElsewhere(ws: Project): Set<string> {
  const { gitDir, commonDir } = ws.repository;
  const linked = join(commonDir, 'worktrees');
  const gitDirs = [commonDir, ...(existsSync(linked) ? readdirSync(linked) : []).map((name) => join(linked, name))];
  return new Set(
    gitDirs.filter((dir) => resolve(dir) !== resolve(gitDir)).map((dir) => textIfFile(join(dir, 'turns-session')).trim()),
  );
}
