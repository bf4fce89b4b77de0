import { merge } from '../../engine';

/** An agent inside the editor saves as soon as it has edited. A person takes longer. */
const AT_ONCE_MS = 1000;
/** An agent's edits stream in, with pauses shorter than this. */
const STREAM_PAUSE_MS = 5000;

export interface BufferEdit {
  at: number;
  /** In the order in which they apply. */
  changes: readonly { rangeOffset: number; rangeLength: number; text: string }[];
  /** `key`: a keystroke. `command`: something the person did at the cursor, such as a completion or a refactoring. */
  cause: 'key' | 'command' | 'unknown';
}

export interface SaveContext {
  at: number;
  /** Auto-save, which no agent waits for. */
  automatic: boolean;
  /** The person is working in this buffer, so the save may be theirs, and what edits it on the way a formatter. */
  attended: boolean;
  /** Saving runs code actions here, which may change anything. */
  actionsOnSave: boolean;
}

export type Verdict =
  | { by: 'agent' }
  | { by: 'person'; keyed: boolean }
  /** `typed` is the text with the person's edits alone. */
  | { by: 'both'; typed: string };

/** The edits to one buffer since it last matched the disk. Logging one costs nothing; the work is done at a save. */
export class BufferLog {
  /** The text on disk that the edits started from. */
  base: string;
  private edits: BufferEdit[] = [];
  private cleanText: string;

  constructor(
    private readonly path: string,
    text: string,
    private dirty: boolean,
  ) {
    this.base = this.cleanText = text;
  }

  /** The editor reports a first edit as still clean, just like a reload, and only then that the buffer is dirty. */
  record(edit: BufferEdit | undefined, document: { isDirty: boolean; getText(): string }): void {
    if (edit) {
      if (!this.dirty) [this.base, this.edits] = [this.cleanText, []];
      this.edits.push(edit);
    }
    this.dirty = document.isDirty;
    if (!this.dirty) this.cleanText = document.getText();
  }

  judge(save: SaveContext): Verdict {
    const edits = this.dirty ? this.edits : [];
    const agents = this.agentsEdits(edits, save);
    if (agents.size === 0) return { by: 'person', keyed: edits.some(({ cause }) => cause === 'key') };
    return agents.size === edits.length ? { by: 'agent' } : { by: 'both', typed: this.textWithout(agents) };
  }

  /** The last stream of edits that nothing of the person's led to, if this save follows it at once. */
  private agentsEdits(edits: BufferEdit[], save: SaveContext): Set<BufferEdit> {
    const stream: BufferEdit[] = [];
    let earliest = save.at - AT_ONCE_MS;
    for (const edit of edits.toReversed()) {
      if (edit.at < earliest) break;
      if (edit.cause !== 'unknown') continue;
      stream.push(edit);
      earliest = edit.at - STREAM_PAUSE_MS;
    }
    if (stream.length === 0 || save.automatic || (save.attended && save.actionsOnSave)) return new Set();
    const agents = new Set(stream);
    return save.attended && this.onlyFormats(agents) ? new Set() : agents;
  }

  private onlyFormats(chosen: Set<BufferEdit>): boolean {
    const essence = (text: string): string => text.replace(/[\s'"`;,()]+/g, '');
    return this.runs(chosen).every((run) => !run.chosen || essence(run.before) === essence(run.after));
  }

  private textWithout(agents: Set<BufferEdit>): string {
    let typed = this.base;
    for (const { chosen, before, after } of this.runs(agents)) {
      // Where the person edited the agent's lines, the result counts as the person's.
      if (chosen) continue;
      const texts = { base: Buffer.from(before), ours: Buffer.from(after), theirs: Buffer.from(typed) };
      typed = merge({ path: this.path, ...texts }).bytes.toString();
    }
    return typed;
  }

  /** Replays the edits, as alternating runs of the chosen ones and the rest. */
  private runs(chosen: Set<BufferEdit>): { chosen: boolean; before: string; after: string }[] {
    const runs: { chosen: boolean; before: string; after: string }[] = [];
    let text = this.base;
    for (const edit of this.edits) {
      let run = runs.at(-1);
      if (run?.chosen !== chosen.has(edit)) runs.push((run = { chosen: chosen.has(edit), before: text, after: text }));
      for (const change of edit.changes) {
        text = text.slice(0, change.rangeOffset) + change.text + text.slice(change.rangeOffset + change.rangeLength);
      }
      run.after = text;
    }
    return runs;
  }
}
