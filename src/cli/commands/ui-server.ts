import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { catchUp, messageOf, openWorkspace, UnturnError, watchHistory } from '../../engine';
import { pageHtml } from '../../review/page-html';
import { ServedHistory } from './ui-history';

const ASSETS = new Map([
  ['browser.js', 'text/javascript'],
  ['browser-style.css', 'text/css'],
]);
const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};
/** With no recorder running, nothing else notices what an open turn writes. */
const CATCH_UP_MS = 2000;

/** Serves a workspace's history on loopback. No request changes a file or a turn. */
export async function serve(folder: string, port: number): Promise<{ url: string; close(): Promise<void> }> {
  const token = randomBytes(24).toString('base64url');
  const ws = await openWorkspace(folder);
  const history = new ServedHistory(ws);
  const listeners = new Set<http.ServerResponse>();

  async function respond(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const send = (status: number, type: string, body: string | Buffer): void => {
      response.writeHead(status, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8` }).end(body);
    };
    const [, given = '', name = '', query = ''] = /^\/([^/?]*)\/([^?]*)\??(.*)$/.exec(request.url ?? '') ?? [];
    // A page of another site whose name was pointed at this machine still sends that name. A forwarded port may differ from ours.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? '')) return send(403, 'text/plain', 'Unknown host.');
    if (!sameToken(given, token)) return send(403, 'text/plain', 'Open the whole address that `unturn ui` printed.');
    if (request.method !== 'GET') return send(405, 'text/plain', 'This page is read-only.');

    if (name === '') return send(200, 'text/html', pageHtml({ script: 'browser.js', style: 'browser-style.css' }, "'self'"));
    if (name === 'changes') {
      response.writeHead(200, { ...HEADERS, 'Content-Type': 'text/event-stream' }).write('retry: 2000\n\n');
      listeners.add(response);
      return void response.once('close', () => listeners.delete(response));
    }
    try {
      const assetType = ASSETS.get(name);
      if (assetType) return send(200, assetType, await fs.readFile(path.join(__dirname, name)));
      if (name !== 'history') return send(404, 'text/plain', 'There is no such page.');
      send(200, 'application/json', JSON.stringify(await history.answer(new URLSearchParams(query).get('request') ?? '')));
    } catch (error) {
      send(error instanceof UnturnError && error.kind === 'usage' ? 400 : 500, 'text/plain', messageOf(error));
    }
  }

  const server = http.createServer((request, response) => void respond(request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(async (error) => {
    await ws.close();
    throw error;
  });

  const watcher = watchHistory(ws, () => listeners.forEach((listener) => listener.write('data: changed\n\n')));
  let catchingUp: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    if (listeners.size === 0 || !history.hasOpenTurn) return;
    // A busy store is tried again at the next tick.
    catchingUp ??= catchUp(ws, { extent: 'recent' })
      .catch(() => undefined)
      .finally(() => (catchingUp = undefined));
  }, CATCH_UP_MS);

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      clearInterval(timer);
      watcher.dispose();
      server.close().closeAllConnections();
      await catchingUp;
      await ws.close();
    },
  };
}

function sameToken(given: string, token: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}
