import * as z from 'zod/mini';
import type { FileOutline, Page, ReviewView } from './view';

const file = { key: z.string(), path: z.string() };
const content = { ...file, hideWhitespace: z.boolean(), showPrivate: z.boolean() };

const questionSchema = z.discriminatedUnion('about', [
  z.object({ about: z.literal('outline'), ...content }),
  z.object({ about: z.literal('page'), ...content, page: z.int().check(z.nonnegative()) }),
  z.object({ about: z.literal('changed-since'), ...file }),
]);

export const preferencesSchema = z.object({
  /** Without one, the page's width decides. */
  layout: z.optional(z.enum(['inline', 'split'])),
  hideWhitespace: z.optional(z.boolean()),
});

const commandSchema = z.object({
  action: z.enum(['keep', 'undo', 'redo', 'open']),
  key: z.string(),
  path: z.optional(z.string()),
  hunk: z.optional(z.string()),
});

export const pageMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('ask'), id: z.int(), question: questionSchema }),
  z.object({ type: z.literal('command'), id: z.int(), command: commandSchema }),
  z.object({ type: z.literal('preferences'), preferences: preferencesSchema }),
]);

/** What the page of `unturn ui` may ask its server. */
export const historyRequestSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('timeline'), limit: z.int().check(z.positive()) }),
  z.object({ type: z.literal('review'), turn: z.int() }),
  z.object({ type: z.literal('ask'), turn: z.int(), question: questionSchema }),
]);

export type HistoryRequest = z.infer<typeof historyRequestSchema>;
export type Question = z.infer<typeof questionSchema>;
export type Preferences = z.infer<typeof preferencesSchema>;
export type Command = z.infer<typeof commandSchema>;
export type PageMessage = z.infer<typeof pageMessageSchema>;

export interface Answers {
  outline: FileOutline;
  page: Page;
  /** The ids of the hunks that are no longer in the file as the turn left them. */
  'changed-since': string[];
}

/** The editor's own review keys, pressed while the panel is in front. */
export type ReviewKey = 'next' | 'previous' | 'keep' | 'undo';

export type HostMessage =
  | { type: 'preferences'; preferences: Preferences }
  | { type: 'review'; review: ReviewView; reveal?: string }
  | { type: 'key'; key: ReviewKey }
  | { type: 'problem'; message: string }
  | { type: 'reply'; id: number; answer?: unknown; error?: string };
