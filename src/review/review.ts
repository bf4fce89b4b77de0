import fs from 'node:fs/promises';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import {
  badUsage,
  comparePoints,
  getHunks,
  getPart,
  getTurn,
  inert,
  isPrivateChange,
  noSuchPath,
  placeHunks,
  privacy,
  UnturnError,
  type Change,
  type Part,
  type Point,
  type Selection,
  type Workspace,
} from '../engine';
import { notesOnName, readFileDiff, type FileDiff } from './file-diff';
import type { Answers, Question } from './messages';
import { presentable } from './pages';
import { comparisonView, turnView, versionOf, type IsPrivate } from './summary';
import type { FileOutline, ReviewView } from './view';

export type Subject = { turn: number } | { part: Part } | { title: string; from: Point; to: Point };

/** Serves one turn, several turns' work or a comparison to the diff page: its list of files first, and their content as the page asks. */
export class Review {
  readonly key: string;
  /** 0 in a comparison. */
  readonly turn: number;
  private changes = new Map<string, Change>();
  private isPrivate: IsPrivate = () => true;
  private readonly diffs = new LRUCache<string, Promise<FileDiff>>({ max: 32 });

  constructor(
    readonly ws: Workspace,
    readonly subject: Subject,
  ) {
    this.key = JSON.stringify([ws.root, subject]);
    this.turn = 'turn' in subject ? subject.turn : 0;
  }

  /** Reads the history again. Questions are answered from the last reading. */
  async load(): Promise<ReviewView> {
    const { ws, subject } = this;
    const found =
      'turn' in subject
        ? await getTurn(ws, subject.turn)
        : 'part' in subject
          ? await getPart(ws, subject.part)
          : { ...subject, changes: await comparePoints(ws, subject.from, subject.to) };
    const isPrivatePath = await privacy(ws);
    this.isPrivate = (change) => isPrivateChange(isPrivatePath, change);
    this.changes = new Map(found.changes.map((change) => [change.path, change]));
    if ('turn' in found) return turnView(ws, this.key, found, this.isPrivate);
    return comparisonView(this.key, found.title, found.changes, this.isPrivate);
  }

  async answer(question: Question): Promise<Answers[Question['about']]> {
    const change = this.changeAt(question);
    if (question.about === 'changed-since') return this.changedSince(change);
    const isWithheld = this.isPrivate(change) && !question.showPrivate;
    const diff = isWithheld ? { notes: notesOnName(change) } : await this.diffOf(change, question.hideWhitespace);
    if (question.about === 'page') return presentable(diff.text?.pages[question.page] ?? []);
    return outlineOf(diff);
  }

  /** What a button stands for, once it is checked to be part of this turn. */
  async selection(target: { key: string; path?: string; hunk?: string }): Promise<Selection> {
    if (target.key !== this.key || this.turn === 0) throw overtaken();
    if (target.path === undefined && target.hunk === undefined) return {};
    const change = this.changeAt(target);
    if (target.hunk === undefined) return { files: [change.path] };
    const hunks = await getHunks(this.ws, this.turn, change);
    if (hunks.some(({ id }) => id === target.hunk)) return { files: [change.path], hunks: { [target.hunk]: true } };
    throw new UnturnError(
      'usage',
      'no-such-hunk',
      'The turn has changed that hunk since it was shown.',
      'Look at it again first.',
    );
  }

  changeAt(target: { key: string; path?: string }): Change {
    if (target.key !== this.key) throw overtaken();
    const change = this.changes.get(target.path ?? '');
    if (!change) throw noSuchPath(`${inert(target.path ?? 'That file')} is not among these changes.`);
    return change;
  }

  private diffOf(change: Change, hideWhitespace: boolean): Promise<FileDiff> {
    const key = JSON.stringify([change.path, versionOf(change), hideWhitespace]);
    const diff = this.diffs.get(key) ?? readFileDiff(this.ws, this.turn, change, hideWhitespace);
    this.diffs.set(key, diff);
    diff.catch(() => this.diffs.delete(key));
    return diff;
  }

  private async changedSince(change: Change): Promise<string[]> {
    const now = this.turn === 0 ? undefined : await this.readCurrent(change.path);
    const places = now ? await placeHunks(this.ws, this.turn, change, now) : [];
    return places.filter((place) => !place.whole && place.status !== 'undone').map((place) => place.id);
  }

  /** Nothing for a file that is gone, unreadable, huge or no longer a plain file: the label is only a hint. */
  private async readCurrent(name: string): Promise<Buffer | undefined> {
    const file = path.join(this.ws.root, name);
    const stat = await fs.lstat(file).catch(() => undefined);
    if (!stat?.isFile() || stat.size > this.ws.settings.maxDiffMB * 2 ** 20) return undefined;
    return fs.readFile(file).catch(() => undefined);
  }
}

export function outlineOf({ notes, images, text }: FileDiff): FileOutline {
  const first = text?.pages[0];
  return { notes, images, hunks: text?.hunks ?? [], pages: text?.sizes ?? [], firstPage: first && presentable(first) };
}

export function overtaken(): UnturnError {
  return badUsage('The panel has moved on to other changes.');
}
