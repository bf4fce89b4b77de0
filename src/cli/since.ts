import { badUsage } from '../engine';

const MINUTES = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };
const AGE = /^(\d{1,6}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?))?$/;

/** An age, a day, or a date with or without its time. Days start at local midnight. */
export function timeSince(typed: string, now = Date.now()): number {
  const words = typed.trim().toLowerCase();
  const [, amount, unit = ''] = AGE.exec(words) ?? [];
  if (amount) return now - Number(amount) * MINUTES[unit[0] as keyof typeof MINUTES] * 60_000;
  const today = new Date(now);
  const daysBack = ['today', 'yesterday'].indexOf(words);
  if (daysBack >= 0) return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysBack).getTime();
  const [, date, time = '00:00'] = DATE.exec(words) ?? [];
  const at = date ? Date.parse(`${date}T${time.toUpperCase()}`) : NaN;
  if (!Number.isNaN(at)) return at;
  throw badUsage(
    `--since does not know "${typed}".`,
    'Give an age such as 90m, 2h, 3d or 1w; today or yesterday; or a date such as 2026-03-14 09:30.',
  );
}
