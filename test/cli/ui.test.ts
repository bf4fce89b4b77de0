import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../editor/support/chromium';
import { eventually } from '../editor/support/eventually';
import { MARKUP, numbered, record, recordShop, SECRET, unturn, write } from '../editor/support/samples';
import { Box, CLI, scratch } from '../support/box';

let box, server, browser;

async function serve(project) {
  const child = spawn(process.execPath, [CLI, 'ui', '--json'], {
    cwd: project.dir,
    env: project.env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const stop = async () => child.kill('SIGINT') && (await exited)[0];
  project.cleanups.push(stop);
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  return { url: new URL(JSON.parse(line).url), stop };
}

async function visit(url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 800 } });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(String(url));
  return page;
}

async function statusOf(path, options = {}) {
  const [response] = await once(http.request({ host: '127.0.0.1', port: server.url.port, path, ...options }).end(), 'response');
  response.destroy();
  return response.statusCode;
}

function serveForAll(fill) {
  beforeAll(async () => {
    box = new Box();
    fill(box);
    server = await serve(box);
  }, 600_000);

  afterAll(() => box.dispose());
}

describe('the server of `unturn ui`', () => {
  serveForAll((project) => project.repo().unturn(['run', '--', 'rm', 'b.txt']));

  it('answers on loopback, and only with the token', async () => {
    const { hostname, pathname } = server.url;
    expect(hostname).toBe('127.0.0.1');
    expect(await statusOf(pathname)).toBe(200);
    for (const path of ['/', '/browser.js', '//history', `/${'x'.repeat(32)}/`, `${pathname.slice(0, -2)}/changes`]) {
      expect(await statusOf(path)).toBe(403);
    }
  });

  it('refuses a request that names another host', async () => {
    const { pathname, port } = server.url;
    expect(await statusOf(pathname, { headers: { host: `localhost:${port}` } })).toBe(200);
    for (const host of ['example.invalid', `localhost.example.invalid:${port}`]) {
      expect(await statusOf(pathname, { headers: { host } })).toBe(403);
    }
  });

  it('takes no command and serves no other file', async () => {
    const { pathname } = server.url;
    const command = encodeURIComponent(JSON.stringify({ type: 'command', command: { action: 'undo', key: '' } }));
    expect(await statusOf(`${pathname}history`, { method: 'POST' })).toBe(405);
    expect(await statusOf(`${pathname}history?request=${command}`)).toBe(400);
    expect(await statusOf(`${pathname}history?request={`)).toBe(400);
    for (const name of ['cli.js', '../package.json', 'constructor']) expect(await statusOf(pathname + name)).toBe(404);
  });

  it('says so when the port is taken or is no port', () => {
    expect(box.unturn(['ui', '--port', server.url.port])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('is in use'),
    });
    expect(box.unturn(['ui', '--port', '70000'])).toMatchObject({ code: 2, stderr: expect.stringContaining('65535') });
  });
});

// Wine has no Chromium.
describe.skipIf(process.platform === 'win32')('the page of `unturn ui`', () => {
  serveForAll(recordShop);

  beforeAll(async () => {
    browser = await launchChromium();
  }, 600_000);

  afterAll(() => browser?.close());

  it('shows a chosen turn as text, with no button that changes anything', async () => {
    const page = await visit(server.url);
    await page.getByRole('link', { name: MARKUP }).click();
    await page.locator('.d2h-ins', { hasText: 'Math.max(0, sum - discount)' }).waitFor();
    await page.locator('.d2h-ins', { hasText: `</span></td>${MARKUP}` }).waitFor();
    expect(await page.locator('.prompt').textContent()).toContain(MARKUP);
    expect(await page.locator('img, [data-action]').count()).toBe(0);
    expect(await page.title()).toBe('my project – Unturn');
  });

  it('is sent a private file only when asked to show it', async () => {
    const page = await visit('about:blank');
    const bodies = [];
    page.on('response', (response) => response.url().includes('history?') && bodies.push(response.text()));
    await page.goto(`${server.url}#2`);
    await page.getByRole('button', { name: 'Show content' }).waitFor();
    expect((await Promise.all(bodies)).join()).not.toContain(SECRET);
    await page.getByRole('button', { name: 'Show content' }).click();
    await page.getByText(SECRET).waitFor();
    await page.getByRole('button', { name: 'Hide content' }).click();
    await page.getByText(SECRET).waitFor({ state: 'detached' });
  });

  it('follows the history from its first turn, and says when the server has stopped', async () => {
    const project = scratch().repo();
    const own = await serve(project);
    const page = await visit(own.url);
    await page.getByText('No turns yet').waitFor();

    unturn(project, 'begin', 'Live work');
    await page.locator('.summary').getByText('In progress').waitFor();
    write(project, { 'b.txt': 'written meanwhile\n' });
    await page.locator('.d2h-ins', { hasText: 'written meanwhile' }).waitFor();
    unturn(project, 'end');
    unturn(project, 'undo', '--yes');
    await page.locator('.hunk-heading').getByText('Undone').waitFor();

    expect(await own.stop()).toBe(0);
    await page.locator('.connection').getByText('Not connected').waitFor();
  });

  it('reaches the end of a huge file while drawing only a part of it', async () => {
    const turn = record(box, 'Huge', () => write(box, { 'huge.js': numbered(50_000, (n) => `const line${n} = ${n};`) }));
    const page = await visit(`${server.url}#${turn}`);
    await page.getByText('const line1 = 1;').waitFor();
    await eventually(async () => {
      await page.locator('.diffs').evaluate((diffs) => diffs.scrollTo(0, diffs.scrollHeight));
      return page.getByText('const line50000 = 50000;').isVisible();
    });
    expect(await page.locator('tr').count()).toBeLessThan(1000);
  });

  it('keeps its place when the layout changes, and folds a file away', async () => {
    record(box, 'Long', () => write(box, { 'long.txt': numbered(2000, (n) => `row ${n}`) }));
    const turn = record(box, 'Edit', () =>
      write(box, { 'long.txt': numbered(2000, (n) => `${n % 20 ? 'row' : 'edited'} ${n}`) }),
    );
    const page = await visit(`${server.url}#${turn}`);
    await page.getByText('edited 20', { exact: true }).waitFor();
    await page.keyboard.type('j'.repeat(50));
    const heading = page.locator('.hunk-heading:focus', { hasText: 'Line 1000' });
    await heading.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    const before = (await heading.boundingBox()).y;
    await page.keyboard.press('s');
    await page.locator('.piece:has(:focus) table.split').waitFor();
    expect(Math.abs((await heading.boundingBox()).y - before)).toBeLessThan(100);

    await page.getByRole('button', { name: 'Changes in long.txt' }).click();
    expect(await page.locator('table:visible').count()).toBe(0);
  });

  it('gives code the whole width on a phone, and readable line numbers in the light theme', async () => {
    const page = await visit(`${server.url}#1`);
    await page.setViewportSize({ width: 375, height: 700 });
    const line = page.locator('.d2h-ins .d2h-code-line-ctn', { hasText: 'Math.max' });
    await eventually(async () => (await line.boundingBox()).width > 260);
    const contrasts = await page.locator('.d2h-code-linenumber, .hljs-number, .counts span').evaluateAll((elements) => {
      const canvas = document.createElement('canvas').getContext('2d');
      const lightness = (colours) => {
        for (const colour of colours) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      return elements.map((element) => {
        const grounds = [];
        for (let at = element; at; at = at.parentElement) grounds.unshift(getComputedStyle(at).backgroundColor);
        return lightness(['#fff', ...grounds]) / lightness([getComputedStyle(element).color]);
      });
    });
    expect(contrasts.length).toBeGreaterThan(10);
    expect(Math.min(...contrasts)).toBeGreaterThanOrEqual(4.5);
  });

  it('finds one of 2,000 files by its name while drawing only a few', async () => {
    const files = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`many/file-${n}.txt`, `content of ${n}\n`]));
    const page = await visit(`${server.url}#${record(box, 'Many', () => write(box, files))}`);
    await page.getByRole('searchbox').fill('FILE-777');
    await page.getByRole('searchbox').press('Enter');
    await page.getByText('content of 777').waitFor();
    await eventually(async () => (await page.locator('.file-heading:focus').boundingBox()).y < 200);
    expect(await page.locator('.file-heading:focus h2').textContent()).toBe('many/file-777.txt');
    expect(await page.locator('.card').count()).toBeLessThan(100);
  });
});
