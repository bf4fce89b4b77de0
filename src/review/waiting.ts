import { LRUCache } from 'lru-cache';
import {
  isPrivateChange,
  noSuchPath,
  privacy,
  ReviewQueue,
  unifiedHunks,
  type ReviewChoice,
  type WaitingFile,
  type Workspace,
} from '../engine';
import { count, inert, turnsInWords } from '../engine/base/words';
import { readFileDiff, type FileDiff } from './file-diff';
import type { Answers, Question } from './messages';
import { paginate, presentable } from './pages';
import { outlineOf, overtaken } from './review';
import { withTotals } from './summary';
import type { FileView, ReviewView } from './view';
import { itselfInWords, turnsBehind, turnsOf } from './words';

/** Serves the diff page with all that waits for review, across turns. */
export class WaitingReview {
  readonly key: string;
  readonly ws: Workspace;
  private isPrivate: (file: WaitingFile) => boolean = () => true;
  private readonly diffs = new LRUCache<string, Promise<FileDiff>>({ max: 32 });

  constructor(private readonly queue: ReviewQueue) {
    this.ws = queue.ws;
    this.key = JSON.stringify([this.ws.root, 'waiting']);
  }

  async load(): Promise<ReviewView> {
    const isPrivatePath = await privacy(this.ws);
    this.isPrivate = ({ path, layers }) =>
      isPrivatePath(path) || layers.some(({ change }) => isPrivateChange(isPrivatePath, change));
    const waiting = [...this.queue.files.values()];
    const files = waiting.map((file): FileView => {
      const { path, status, added, deleted, version, layers } = file;
      const tags = { uncertain: layers.some(({ change }) => change.uncertain), private: this.isPrivate(file) };
      const marks = { state: 'unreviewed', reviewed: false, hunks: {}, otherHunks: 'unreviewed' } as const;
      const shown = (['uncertain', 'private'] as const).filter((tag) => tags[tag]);
      return { path, name: inert(path), status, added, deleted, version, ...marks, tags: shown };
    });
    const turns = turnsOf(waiting.flatMap(({ layers }) => layers));
    const notes = turns.length > 0 ? [`What you have not kept, undone or committed of ${turnsInWords(turns)}.`] : [];
    return { key: this.key, title: 'To Review', waiting: true, notes, ...withTotals(files) };
  }

  async answer(question: Question): Promise<Answers[Question['about']]> {
    const file = this.fileAt(question);
    if (question.about === 'changed-since') return [];
    const diff = this.isPrivate(file) && !question.showPrivate ? { notes: [] } : await this.diffOf(file, question.hideWhitespace);
    return question.about === 'page' ? presentable(diff.text?.pages[question.page] ?? []) : outlineOf(diff);
  }

  /** What a button stands for. */
  choices(target: { key: string; path?: string; hunk?: string }): ReviewChoice[] {
    if (target.key !== this.key) throw overtaken();
    if (target.path === undefined && target.hunk === undefined) return [...this.queue.files.keys()].map((path) => ({ path }));
    return [{ path: this.fileAt(target).path, hunk: target.hunk }];
  }

  fileAt({ key, path = '' }: { key: string; path?: string }): WaitingFile {
    if (key !== this.key) throw overtaken();
    const file = this.queue.files.get(path);
    if (!file) throw noSuchPath(`Nothing waits in ${inert(path)} any more.`);
    return file;
  }

  private diffOf({ path, version }: WaitingFile, hideWhitespace: boolean): Promise<FileDiff> {
    const key = JSON.stringify([path, version, hideWhitespace]);
    const diff = this.diffs.get(key) ?? this.readDiff(path, hideWhitespace);
    this.diffs.set(key, diff);
    diff.catch(() => this.diffs.delete(key));
    return diff;
  }

  private async readDiff(path: string, hideWhitespace: boolean): Promise<FileDiff> {
    const review = await this.queue.reviewOf(path);
    if (!review) return { notes: [] };
    const { from, status, found, layers } = review;
    if (!review.text) {
      const { change, after } = layers.at(-1)!;
      return readFileDiff(this.ws, 0, { ...change, path, from, status, before: found, after, binary: true }, hideWhitespace);
    }
    const notes = new Map(review.hunks.map((hunk) => [hunk.id, turnsBehind(hunk)]));
    const text = paginate(unifiedHunks(review), { hideWhitespace, headings: status !== 'added' && status !== 'deleted', notes });
    const hidden = text.hidden ? [`Hidden: ${count(text.hidden, 'hunk')} where only whitespace changed`] : [];
    return { notes: [...(review.itself.length > 0 ? [inert(itselfInWords(review))] : []), ...hidden], text };
  }
}
