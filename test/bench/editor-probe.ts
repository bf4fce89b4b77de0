// Runs in every frame of the editor's window. The driver's own polling is too coarse to time anything.
import type { Frame, Page } from 'playwright-core';

/** Notes when each selector is first painted, and the longest task. */
export function installProbe(selectors: Record<string, string>) {
  const probe = { painted: {}, longestTask: 0 };
  Object.assign(window, { probe });
  new PerformanceObserver((tasks) => {
    probe.longestTask = Math.max(probe.longestTask, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: 'longtask' });

  const look = () => {
    for (const [name, selector] of Object.entries(selectors)) {
      if (probe.painted[name] || !document.querySelector(selector)) continue;
      probe.painted[name] = Infinity;
      requestAnimationFrame(() => setTimeout(() => (probe.painted[name] = Date.now())));
    }
  };
  setInterval(look, 4);
}

async function probes(page: Page) {
  const read = (frame: Frame) => frame.evaluate(() => window.probe).catch(() => undefined);
  return (await Promise.all(page.frames().map(read))).filter(Boolean);
}

export async function resetProbes(page: Page) {
  const reset = (frame: Frame) =>
    frame.evaluate(() => void Object.assign(window.probe, { painted: {}, longestTask: 0 })).catch(() => undefined);
  await Promise.all(page.frames().map(reset));
}

export async function longestTask(page: Page) {
  return Math.max(...(await probes(page)).map((probe) => probe.longestTask));
}

/** Milliseconds from a key press until the named selector is on screen. */
export async function timeKey(page: Page, key: string, name: string) {
  await resetProbes(page);
  const pressed = Date.now();
  await page.keyboard.press(key);
  while (Date.now() < pressed + 120_000) {
    await page.waitForTimeout(300);
    const painted = Math.min(...(await probes(page)).map((probe) => probe.painted[name] ?? Infinity));
    if (painted < Infinity) return painted - pressed;
  }
  throw new Error(`The ${name} did not show within two minutes.`);
}
