// The diff panel inside the editor.
import type { HostMessage, PageMessage } from '../review/messages';
import { ReviewPage } from './diff/review-page';

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void };

const editor = acquireVsCodeApi();
const waiting = new Map<number, (reply: { answer?: unknown; error?: string }) => void>();
let lastId = 0;

function request<Answer>(message: (id: number) => PageMessage): Promise<Answer> {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, ({ answer, error }) => (error === undefined ? resolve(answer as Answer) : reject(new Error(error))));
    editor.postMessage(message(lastId));
  });
}

const page = new ReviewPage({
  ask: (question) => request((id) => ({ type: 'ask', id, question })),
  run: (command) => request((id) => ({ type: 'command', id, command })),
  remember: (preferences) => editor.postMessage({ type: 'preferences', preferences }),
});

window.addEventListener('message', ({ data: message, origin }: MessageEvent<HostMessage>) => {
  if (origin !== window.origin) return;
  switch (message.type) {
    case 'preferences':
      return page.prefer(message.preferences);
    case 'key':
      return page.pressReviewKey(message.key);
    case 'problem':
      return page.showMessage(message.message);
    case 'review':
      page.show(message.review);
      return message.reveal === undefined ? undefined : page.reveal(message.reveal, true);
    case 'reply':
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
  }
});

document.body.append(page.element);
page.showMessage('Reading the changes…');
editor.postMessage({ type: 'ready' });
