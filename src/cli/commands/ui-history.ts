import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { badUsage, inert, listTurns, type Workspace } from '../../engine';
import { historyRequestSchema, type HistoryRequest } from '../../review/messages';
import { Review } from '../../review/review';
import type { TimelineView, TurnRow } from '../../review/view';
import { agentName, turnLabel } from '../../review/words';

/** Answers the browser's questions about the history. */
export class ServedHistory {
  /** As of the last timeline that was asked for. */
  hasOpenTurn = false;
  private readonly reviews = new LRUCache<number, Review>({ max: 4 });

  constructor(private readonly ws: Workspace) {}

  async answer(json: string): Promise<unknown> {
    const request = parse(json);
    if (request.type === 'timeline') return this.timeline(request.limit);
    const known = this.reviews.get(request.turn);
    const review = known ?? new Review(this.ws, { turn: request.turn });
    const view = request.type === 'review' || !known ? await review.load() : undefined;
    this.reviews.set(request.turn, review);
    return request.type === 'review' ? view : review.answer(request.question);
  }

  private async timeline(limit: number): Promise<TimelineView> {
    const turns = (await listTurns(this.ws, { limit: limit + 1 })).toReversed();
    this.hasOpenTurn = turns.some(({ state }) => state === 'open');
    const rows = turns.slice(0, limit).map((turn): TurnRow => {
      const { state, startedAt, files, added, deleted } = turn;
      const names = { label: inert(turnLabel(turn)), agent: agentName(turn.agent) };
      return { turn: turn.turn, ...names, state, startedAt, files, added, deleted, rewrite: turn.rewrites.length > 0 };
    });
    return { workspace: inert(path.basename(this.ws.root)), turns: rows, more: turns.length > limit };
  }
}

function parse(json: string): HistoryRequest {
  try {
    return historyRequestSchema.parse(JSON.parse(json));
  } catch {
    throw badUsage('The request is not one that this server knows.', 'Reload the page.');
  }
}
