// One random sequence of turns, overlapping agents, the person's edits, undo, redo, restore and oops, checked against
// a model. The model's workspace is a set of cells: single lines of text files, and whole files. It knows no diff or merge.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as engine from '../../src/engine';
import { Project, warm } from '../support/project';
import { randomFrom } from './random';

type Cells = Record<string, string | undefined>;
type Delta = Map<string, [string | undefined, string | undefined]>;

const TEXT_FILES = { 'a.txt': '\n', 'src/dos.txt': '\r\n' };
// Lines 1 and 2 are neighbours, 6 shares their hunk, and 20 has a hunk of its own.
const LINES = [1, 2, 6, 20];
const WHOLE_FILES = ['plain', 'key', 'd/binary', 'd/e/link', 'd/e/deep'];
const CELLS = [...Object.keys(TEXT_FILES).flatMap((file) => LINES.map((line) => `${file}#${line}`)), ...WHOLE_FILES];

function filesOf(cells: Cells) {
  const files: Record<string, string> = {};
  for (const [file, end] of Object.entries(TEXT_FILES)) {
    files[file] =
      `644 ${Array.from({ length: 24 }, (_, line) => (cells[`${file}#${line}`] ?? `${file}:${line}`) + end).join('')}`;
  }
  for (const file of WHOLE_FILES) {
    const value = cells[file];
    if (value)
      files[file] = file.endsWith('link')
        ? `link ${value}`
        : `${file === 'key' ? 600 : 644} ${file.endsWith('binary') ? '\0\xff' : ''}${value}\n`;
  }
  return files;
}

function deltaOf(from: Cells, to: Cells): Delta {
  return new Map(CELLS.filter((cell) => from[cell] !== to[cell]).map((cell) => [cell, [from[cell], to[cell]]]));
}

/** The cells once `delta` is applied (or reversed), unless one of them holds a third value. */
function shifted(cells: Cells, delta: Delta, reverse: boolean) {
  const next = { ...cells };
  for (const [cell, values] of delta) {
    if (!values.includes(cells[cell])) return undefined;
    next[cell] = values[reverse ? 0 : 1];
  }
  return next;
}

class Sequence {
  readonly log: string[] = [];
  readonly counts = { operations: 0, conflicts: 0, cautious: 0 };
  private cells: Cells = { plain: 'first', key: 'secret' };
  private readonly turns = new Map<number, { found: Cells; own: Delta }>();
  private readonly operations: Delta[] = [];
  private readonly overwritten = new Set<string>();
  private values = 0;

  constructor(
    private readonly box: Project,
    private readonly random: ReturnType<typeof randomFrom>,
  ) {}

  async run() {
    for (const file of Object.keys(filesOf(this.cells))) this.writeFile(file);
    const actions = [
      this.handTurn,
      this.handTurn,
      this.agents,
      this.person,
      this.undo,
      this.undo,
      this.undo,
      this.redo,
      this.restore,
      this.oops,
    ];
    await this.handTurn();
    for (let left = 4 + this.random.below(8); left > 0; left--) await this.random.pick(actions).call(this);
    const reachable = this.overwritten.size ? this.box.store('rev-list --objects --all') : '';
    for (const oid of this.overwritten) assert.ok(reachable.includes(oid), `overwritten bytes ${oid} are not in the store`);
  }

  private disk() {
    return Object.fromEntries(Object.entries(this.box.state()).filter(([, value]) => !value.startsWith('folder')));
  }

  private writeFile(file: string) {
    const [target, value] = [path.join(this.box.dir, file), filesOf(this.cells)[file]];
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (!value || value.startsWith('link')) fs.rmSync(target, { force: true });
    if (value?.startsWith('link')) fs.symlinkSync(value.slice(5), target);
    else if (value) fs.writeFileSync(target, value.slice(4), { encoding: 'latin1', mode: parseInt(value, 8) });
  }

  private change(cell: string, own?: Delta) {
    const value = WHOLE_FILES.includes(cell) && this.cells[cell] && this.random.next() < 0.4 ? undefined : `v${++this.values}`;
    const found = own?.has(cell) ? own.get(cell)?.[0] : this.cells[cell];
    if (found === value) own?.delete(cell);
    else own?.set(cell, [found, value]);
    this.log.push(`  ${cell} = ${value}`);
    this.cells = { ...this.cells, [cell]: value };
    this.writeFile(cell.split('#')[0]);
  }

  private newTurn() {
    const turn = { found: this.cells, own: new Map() as Delta };
    this.turns.set(this.turns.size + 1, turn);
    this.log.push(`turn ${this.turns.size}`);
    return turn.own;
  }

  private async handTurn() {
    await engine.beginTurn(await this.box.ws());
    const own = this.newTurn();
    for (let left = this.random.below(4); left >= 0; left--) this.change(this.random.pick(CELLS), own);
    await engine.endTurn(await this.box.ws());
  }

  /** Two agents and the person at once. Each keeps to their own cells, often in the same files. */
  private async agents() {
    const ws = await this.box.ws();
    const owners = new Map<string, string>();
    const own: Record<string, Delta> = {};
    for (const name of ['A', 'B']) {
      await this.box.prompt(`Prompt ${this.turns.size}`, name);
      own[name] = this.newTurn();
    }
    for (let left = 2 + this.random.below(4); left > 0; left--) {
      const cell = this.random.pick(CELLS);
      const [name, file] = [owners.get(cell) ?? this.random.pick(['A', 'B', 'person']), cell.split('#')[0]];
      owners.set(cell, name);
      const call = this.box.call('a command', this.random.next() < 0.5 ? file : undefined);
      this.log.push(` ${name} by ${call.kind}`);
      await (name === 'person'
        ? engine.personWillWrite(ws, [{ path: file }])
        : this.box.event({ type: 'tool-start', call }, name));
      this.change(cell, own[name]);
      await (name === 'person' ? engine.personWrote(ws, [file]) : this.box.event({ type: 'tool-end', call }, name));
    }
    for (const name of ['B', 'A']) await this.box.stop(name);
  }

  private async person() {
    this.log.push('person');
    this.change(this.random.pick(CELLS));
    await warm(await this.box.ws());
  }

  /** `wanted` is undefined where the model sees a conflict. */
  private async operate(plan: engine.Plan, wanted: Cells | undefined) {
    this.log.push(plan.title);
    const before = this.disk();
    assert.deepEqual(before, filesOf(this.cells), 'planning wrote something');
    if (plan.conflicts.length) {
      // Declining to merge is safe, though it should be rare. Merging wrongly is not.
      this.counts[wanted ? 'cautious' : 'conflicts']++;
      await assert.rejects(this.box.apply(plan));
      return assert.deepEqual(this.disk(), before);
    }
    assert.ok(wanted, 'it merged where the model sees a conflict');
    await this.box.apply(plan);
    const after = this.disk();
    assert.deepEqual(after, filesOf(wanted));
    for (const [file, value] of Object.entries(before)) {
      const bytes = Buffer.from(value.replace(/^\S+ /, ''), 'latin1');
      if (after[file] !== value)
        this.overwritten.add(createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'));
    }
    if (plan.kind === 'oops') this.operations.pop();
    else this.operations.push(deltaOf(this.cells, wanted));
    this.cells = wanted;
    this.counts.operations++;
  }

  private async shiftTurn(state: 'done' | 'undone') {
    const row = this.random.pick(
      (await engine.listTurns(await this.box.ws())).filter((turn) => turn.state === state && turn.files),
    );
    const own = this.turns.get(row?.turn)?.own;
    if (!own?.size) return;
    const file = this.random.next() < 0.15 ? this.random.pick([...own.keys()]).split('#')[0] : undefined;
    const delta = new Map([...own].filter(([cell]) => !file || cell.split('#')[0] === file));
    const plan = await (state === 'done' ? engine.planUndo : engine.planRedo)(await this.box.ws(), {
      turns: [row.turn],
      files: file ? [file] : undefined,
    });
    await this.operate(plan, shifted(this.cells, delta, state === 'done'));
  }

  private undo() {
    return this.shiftTurn('done');
  }

  private redo() {
    return this.shiftTurn('undone');
  }

  private async restore() {
    const [turn, { found }] = this.random.pick([...this.turns]);
    await this.operate(await engine.planRestore(await this.box.ws(), { to: { turn, at: 'before' } }), found);
  }

  private async oops() {
    const last = this.operations.at(-1);
    if (last) await this.operate(await engine.planOops(await this.box.ws()), shifted(this.cells, last, true));
  }
}

export async function runSequence(seed: number) {
  const box = new Project();
  const sequence = new Sequence(box, randomFrom(seed));
  try {
    await sequence.run();
    return sequence.counts;
  } catch (error) {
    throw new Error(`Sequence ${seed}:\n${sequence.log.join('\n')}\n${(error as Error).message}`, { cause: error });
  } finally {
    await box.dispose();
  }
}
