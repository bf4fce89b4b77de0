// One random sequence of agents, background writers and the person, in which the model knows who really wrote each line.
// Every write puts a new word on a line of its own. It stays out of what `docs/undo.md` says cannot be told apart.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { claude } from '../../src/agents/adapters/claude';
import * as engine from '../../src/engine';
import { Project, warm } from '../support/project';
import { randomFrom } from './random';

type Author = number | 'person';

const FILES = ['a.txt', 'src/b.txt', 'src/deep/c.txt'];
const SPARE_FILES = ['old/1', 'old/2', 'src/3'];
const LINES = 40;
const PAST_THE_GRACE_MS = 1100;
const WORD = /w\d+/g;

interface Conversation {
  name: string;
  turn: number;
}

class Sequence {
  readonly log: string[] = [];
  readonly counts = { undos: 0, complete: 0, conflicts: 0 };
  private readonly authors = new Map<string, Author>();
  private readonly deleted = new Map<string, Author>();
  private ws!: engine.Workspace;
  private turns = 0;
  private calls = 0;
  /** A write to a file just after an edit tool's counts as that tool's. */
  private justEdited = new Set<string>();

  constructor(
    private readonly box: Project,
    private readonly random: ReturnType<typeof randomFrom>,
  ) {}

  async run() {
    for (const file of [...FILES, ...SPARE_FILES])
      this.write(file, Array.from({ length: LINES }, (_, line) => `${file} line ${line}\n`).join(''));
    this.ws = await this.box.open();
    for (let left = 1 + this.random.below(2); left > 0; left--) await this.turn();
    const order = Array.from({ length: this.turns }, (_, index) => ({ turn: index + 1, key: this.random.next() }));
    for (const { turn } of order.sort((a, b) => a.key - b.key)) await this.undo(turn);
  }

  private write(file: string, text: string) {
    fs.mkdirSync(path.dirname(path.join(this.box.dir, file)), { recursive: true });
    fs.writeFileSync(path.join(this.box.dir, file), text);
  }

  /** The file's text with one more word of the author's. */
  private withWord(author: Author, file: string) {
    const word = `w${this.authors.size}`;
    this.authors.set(word, author);
    const lines = this.box.exists(file) ? this.box.read(file).split('\n') : ['line', ''];
    lines[this.random.pick(lines.flatMap((line, index) => (line.includes('line') ? [index] : [])))] = word;
    this.log.push(`    ${author} writes ${word} in ${file}`);
    return lines.join('\n');
  }

  /** Returns the file that it changed, which is none of `avoided`. */
  private change(author: Author, avoided: Iterable<string> = []) {
    const spare = this.random.pick(SPARE_FILES);
    const roll = this.random.next();
    if (roll < 0.15 && this.box.exists(spare)) {
      this.log.push(`    ${author} deletes ${spare}`);
      fs.rmSync(path.join(this.box.dir, spare));
      this.deleted.set(spare, author);
      return spare;
    }
    const free = FILES.filter((file) => ![...avoided].includes(file));
    const file = roll < 0.3 || !free.length ? `new/${this.authors.size}` : this.random.pick(free);
    this.write(file, this.withWord(author, file));
    return file;
  }

  private transcript({ name }: Conversation) {
    return path.join(this.box.base, `${name}.jsonl`);
  }

  private async hook(conversation: Conversation, event: string, fields: object = {}) {
    const payload = {
      session_id: conversation.name,
      cwd: this.box.dir,
      transcript_path: this.transcript(conversation),
      ...fields,
    };
    for (const translated of claude.translate({ event, payload, env: {} })) await engine.recordEvent(this.ws, translated);
    this.justEdited.clear();
  }

  /** Starts a call, and returns its id and what ends it. */
  private async start(conversation: Conversation, edits?: string) {
    const id = `call-${++this.calls}`;
    const call = {
      tool_use_id: id,
      tool_name: edits ? 'Edit' : 'Bash',
      tool_input: edits ? { file_path: edits } : { command: './work' },
    };
    await this.hook(conversation, 'PreToolUse', call);
    const end = async () => {
      await this.hook(conversation, 'PostToolUse', call);
      if (edits) this.justEdited.add(edits);
    };
    return { id, end };
  }

  private reject(conversation: Conversation, id: string, fields: object) {
    const entry = { type: 'user', timestamp: new Date().toISOString(), message: { content: [{ tool_use_id: id }] } };
    fs.appendFileSync(
      this.transcript(conversation),
      `${JSON.stringify({ ...entry, toolDenialKind: 'user-rejected', ...fields })}\n`,
    );
  }

  /** A recorder, or a `status`, may look at any moment, and its scan may be cancelled. Says whether it saw everything. */
  private async mayLook() {
    const roll = this.random.next();
    if (roll > 0.45) return false;
    let checksLeft = roll < 0.15 ? this.random.below(6) : Infinity;
    this.log.push(`    a look, cancelled after ${checksLeft} checks`);
    const signal = Object.defineProperty(new AbortController().signal, 'aborted', { get: () => --checksLeft < 0 });
    return warm(this.ws, { signal }).then(
      () => true,
      (error) => (assert.equal(error.code, 'cancelled'), false),
    );
  }

  private async open(): Promise<Conversation> {
    const conversation = { name: `conversation-${++this.turns}`, turn: this.turns };
    this.log.push(`turn ${this.turns}`);
    await this.hook(conversation, 'UserPromptSubmit', { prompt: 'Go' });
    return conversation;
  }

  private async turn() {
    const conversation = await this.open();
    const steps = [
      this.command,
      this.edit,
      this.edit,
      this.otherEditor,
      this.save,
      this.save,
      this.overlap,
      this.refusedOnTheWay,
      this.rename,
    ];
    const endings = [this.stop, this.stop, this.refused, this.interrupted, this.vanished, this.background];
    const chosen = Array.from({ length: 1 + this.random.below(3) }, () => this.random.pick(steps));
    for (const action of [...chosen, this.random.pick(endings)]) {
      this.log.push(`  ${action.name}`);
      await action.call(this, conversation);
    }
    await this.hook(conversation, 'SessionEnd');
  }

  private async command(conversation: Conversation) {
    const { end } = await this.start(conversation);
    for (let left = this.random.below(2); left >= 0; left--) {
      this.change(conversation.turn);
      await this.mayLook();
    }
    await end();
  }

  private async edit(conversation: Conversation, file = this.random.pick(FILES)) {
    const { end } = await this.start(conversation, file);
    this.write(file, this.withWord(conversation.turn, file));
    await this.mayLook();
    await end();
  }

  private async otherEditor() {
    this.change('person', this.justEdited);
    await this.mayLook();
  }

  /** The agent edits the same file around a save that is refused, slow or prompt. */
  private async save(conversation: Conversation) {
    const file = this.random.pick(FILES);
    const buffer = this.withWord('person', file);
    const how = this.random.pick(['refused', 'overtaken', 'followed', 'in a call']);
    this.log.push(`    ${how}`);
    const call = how === 'in a call' ? await this.start(conversation) : undefined;
    if (how === 'refused') await this.edit(conversation, file);
    await engine.personWillWrite(this.ws, [{ path: file, content: Buffer.from(buffer) }]);
    if (how === 'refused' || how === 'overtaken') await this.edit(conversation, file);
    if (how === 'refused') return;
    this.write(file, buffer);
    if (call) this.write(file, this.withWord(conversation.turn, file));
    await this.mayLook();
    if (how === 'followed') await this.edit(conversation, file);
    const last = [() => engine.personWrote(this.ws, [file], Buffer.from(buffer)), () => call?.end()];
    for (const action of this.random.next() < 0.5 ? last : last.reverse()) await action();
  }

  private async overlap(first: Conversation) {
    const second = await this.open();
    const calls = [await this.start(first), await this.start(second)];
    for (const { turn } of [first, second]) this.change(turn);
    await this.mayLook();
    for (const { end } of calls) await end();
    await this.hook(second, 'Stop');
  }

  private async refusedOnTheWay(conversation: Conversation) {
    const { id } = await this.start(conversation);
    await this.otherEditor();
    this.reject(conversation, id, { feedbackTyped: true });
  }

  private async rename() {
    const old = this.box.dir;
    await this.ws.close();
    fs.renameSync(old, (this.box.dir = `${old}+`));
    this.ws = await this.box.open();
    if (this.random.next() < 0.5) fs.mkdirSync(old);
  }

  private stop(conversation: Conversation) {
    return this.hook(conversation, 'Stop');
  }

  private async refused(conversation: Conversation) {
    const { id } = await this.start(conversation, this.random.next() < 0.5 ? this.random.pick(FILES) : undefined);
    await this.otherEditor();
    this.reject(conversation, id, { toolDenialBeforeRun: true });
    await this.otherEditor();
  }

  private async interrupted(conversation: Conversation) {
    const { id } = await this.start(conversation);
    const file = this.change(conversation.turn);
    const wasSeen = await this.mayLook();
    this.reject(conversation, id, { toolCallEnded: 'stopped_during_run' });
    await setTimeout(PAST_THE_GRACE_MS);
    // A file has one change time, so a later write hides the call's unless a snapshot lies between them.
    this.change('person', wasSeen ? [] : [file]);
  }

  private async vanished(conversation: Conversation) {
    await this.start(conversation);
    await this.anyoneWrites(conversation);
  }

  private async background(conversation: Conversation) {
    await this.hook(conversation, 'Stop', { background_tasks: [{ type: 'shell', status: 'running' }] });
    await this.anyoneWrites(conversation);
  }

  private async anyoneWrites({ turn }: Conversation) {
    for (let left = this.random.below(3); left >= 0; left--) {
      this.change(this.random.pick<Author>([turn, 'person']));
      await this.mayLook();
    }
  }

  private words() {
    return new Set(Object.values(this.box.state()).flatMap((text) => text.match(WORD) ?? []));
  }

  private async undo(turn: number) {
    const before = this.words();
    const files = Object.entries(this.box.state()).filter(([, value]) => !value.startsWith('folder'));
    const plan = await engine.planUndo(this.ws, { turns: [turn] });
    this.log.push(engine.planToText(plan));
    if (plan.conflicts.length) return void this.counts.conflicts++;
    await engine.applyPlan(this.ws, plan);
    const after = this.words();
    const taken = [...before].filter((word) => !after.has(word) && this.authors.get(word) !== turn);
    assert.deepEqual(taken, [], `undoing turn ${turn} took words that are not its`);
    for (const [file] of files.filter(([file]) => !file.startsWith('new/')))
      assert.ok(this.box.exists(file), `${file} was removed`);
    this.counts.undos++;
    if (!plan.complete) return;
    this.counts.complete++;
    const left = [...after].filter((word) => this.authors.get(word) === turn);
    const missing = [...this.deleted].filter(([file, author]) => author === turn && !this.box.exists(file));
    assert.deepEqual([left, missing], [[], []], `undoing turn ${turn} was called complete`);
  }
}

async function runOne(seed: number) {
  const box = new Project();
  const sequence = new Sequence(box, randomFrom(seed));
  try {
    await sequence.run();
    return sequence.counts;
  } catch (error) {
    throw new Error(`Authors ${seed}:\n${sequence.log.join('\n')}\n${(error as Error).message}`, { cause: error });
  } finally {
    await box.dispose();
  }
}

/** Several at a time, since an interrupt's grace must really pass. */
export async function runAuthorSequences(first: number, count: number) {
  const totals = { sequences: 0, undos: 0, complete: 0, conflicts: 0, failures: [] as string[] };
  const worker = async () => {
    while (totals.sequences < count) {
      const counts = await runOne(first + totals.sequences++).catch((error) => void totals.failures.push(error.message));
      for (const key of ['undos', 'complete', 'conflicts'] as const) totals[key] += counts?.[key] ?? 0;
    }
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  return totals;
}
