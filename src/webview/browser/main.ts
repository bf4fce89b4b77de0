// The page of `unturn ui`: the timeline beside the diff panel, without its buttons.
import type { HistoryRequest } from '../../review/messages';
import { coalesced } from '../../review/pacing';
import type { ReviewView, TimelineView } from '../../review/view';
import { ReviewPage } from '../diff/review-page';
import { Timeline } from './timeline';

const TURNS_A_PAGE = 100;
const STOPPED = 'Not connected. Run `unturn ui` again, and open the address that it prints.';

let limit = TURNS_A_PAGE;
let shownTurn = 0;

async function get<Answer>(request: HistoryRequest): Promise<Answer> {
  const response = await fetch(`history?${new URLSearchParams({ request: JSON.stringify(request) })}`).catch(() => undefined);
  if (!response?.ok) throw new Error(response ? await response.text() : STOPPED);
  return (await response.json()) as Answer;
}

const page = new ReviewPage({
  ask: (question) => get({ type: 'ask', turn: shownTurn, question }),
  remember: (preferences) => sessionStorage.setItem('preferences', JSON.stringify(preferences)),
});
const timeline = new Timeline(() => {
  limit += TURNS_A_PAGE;
  void update();
});

const update = coalesced(() => read().catch((error: Error) => page.showMessage(error.message)));

async function read(): Promise<void> {
  const history = await get<TimelineView>({ type: 'timeline', limit });
  const newest = history.turns.find((turn) => turn.files > 0) ?? history.turns[0];
  const turn = Number(/^#(\d{1,15})$/.exec(location.hash)?.[1]) || newest?.turn;
  document.title = `${history.workspace} – Unturn`;
  timeline.show(history, turn);
  if (turn === undefined) return page.showMessage('No turns yet. They appear here as they are recorded.');
  // A new turn must not take the place of the one being read.
  window.history.replaceState(undefined, '', `#${turn}`);
  const review = await get<ReviewView>({ type: 'review', turn });
  shownTurn = turn;
  page.show(review);
}

document.body.append(timeline.element, page.element);
page.prefer(JSON.parse(sessionStorage.getItem('preferences') ?? '{}'));
window.addEventListener('hashchange', update);

const changes = new EventSource('changes');
changes.addEventListener('message', update);
changes.addEventListener('error', () => timeline.showTrouble(STOPPED));
changes.addEventListener('open', () => {
  timeline.showTrouble('');
  void update();
});
