import type { Answers, Command, Preferences, Question } from '../../review/messages';
import type { Layout } from '../../review/view';
import type { Viewport } from './viewport';

/** Whoever serves the page: the extension, or `unturn ui`. */
export interface Host {
  ask<Asked extends Question>(question: Asked): Promise<Answers[Asked['about']]>;
  /** Absent where the page is read-only. */
  run?(command: Command): Promise<void>;
  remember(preferences: Preferences): void;
}

/** What the parts of one turn's page share. */
export interface Context {
  key: string;
  host: Host;
  viewport: Viewport;
  subject: 'turn' | 'waiting' | 'comparison';
  layout: Layout;
  hideWhitespace: boolean;
  /** Runs a command, and says whether that went without an error. Absent where the page is read-only. */
  run?(command: Omit<Command, 'key'>): Promise<boolean>;
  /** Tells a screen reader. */
  announce(text: string): void;
}
