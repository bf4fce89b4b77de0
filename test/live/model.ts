import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { DIALECTS, sendJson, type Move } from './wire';

/** A move, or one worked out from the request, which holds the results of the calls so far. With `again`, it also plays the next one. */
export type Step = Move | ((request: string) => Move & { again?: boolean });

/** A model on loopback that plays a script, in whichever wire format it is asked. */
export class ScriptedModel {
  /** The requests that offered tools since the last `play`. Others, such as for a title, are no part of the script. */
  requests: string[] = [];
  private script: Step[] = [];
  private lastWords = 'Done.';
  private answered = 0;
  private server = http.createServer((request, response) => void this.answer(request, response));

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get unplayed() {
    return this.script.length;
  }

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** `lastWords` answer whatever is asked beyond the script. */
  play(script: Step[], lastWords = 'Done.') {
    this.lastWords = lastWords;
    this.script = [...script];
    this.requests = [];
  }

  private async answer(request: http.IncomingMessage, response: http.ServerResponse) {
    const raw = await text(request);
    const route = new URL(request.url ?? '/', this.url).pathname;
    if (/count_?tokens/i.test(route)) return sendJson(response, { input_tokens: 1, totalTokens: 1 });
    const dialect = DIALECTS.find((known) => known.route.test(route));
    if (!dialect || request.method !== 'POST') return sendJson(response, { error: { message: 'Not scripted' } }, 404);

    const body = JSON.parse(raw);
    const scripted = body.tools?.length > 0;
    if (scripted) this.requests.push(raw);
    const step = (scripted && this.script.shift()) || { say: this.lastWords };
    const move = typeof step === 'function' ? step(raw) : step;
    if ('again' in move && move.again) this.script.unshift(step);
    dialect.answer(response, move, `${++this.answered}`, body.stream === true || /stream/i.test(route));
  }
}
