import type * as vscode from 'vscode';
import { Buffers } from './editor/authorship/buffers';
import { handOverPersonsWrites } from './editor/authorship/hand-over';
import { registerDiffCommands } from './editor/diff/commands';
import { serveRecordedFiles } from './editor/diff/content';
import { DiffPanel } from './editor/diff/panel';
import { inBackground, log } from './editor/feedback';
import { showBlame } from './editor/history/blame';
import { registerHistoryCommands } from './editor/history/commands';
import { registerBadges } from './editor/review/badges';
import { registerReviewCommands } from './editor/review/commands';
import { Decisions } from './editor/review/decisions';
import { registerReviewHover } from './editor/review/hover';
import { registerLenses } from './editor/review/lenses';
import { showMarks } from './editor/review/marks';
import { Placement } from './editor/review/placement';
import { Unsaved } from './editor/review/unsaved';
import { showWaitingFiles } from './editor/review/waiting-view';
import { registerRecordingCommands } from './editor/sessions/commands';
import { Sessions } from './editor/sessions/sessions';
import { AgentOffer } from './editor/setup/agents';
import { provideRuntime } from './editor/setup/runtime';
import { shareSettings } from './editor/setup/shared-settings';
import { raiseAlarms } from './editor/status/alarms';
import { showCoverage } from './editor/status/coverage';
import { tellOfUncovered } from './editor/status/coverage-notice';
import { showStatus } from './editor/status/status-bar';
import { registerTimelineCommands } from './editor/timeline/commands';
import { Timeline } from './editor/timeline/timeline';
import { registerUndoCommands } from './editor/undo/commands';
import { MergeViews } from './editor/undo/merge-view';
import { OpenFiles } from './editor/undo/open-files';
import { Operations } from './editor/undo/operations';

/** For tests and benchmarks. */
export interface Unturn {
  /** Settles once the window's workspaces are open. */
  ready: Promise<void>;
  sessions: Sessions;
  timeline: Timeline;
}

let running: Sessions | undefined;

/** Only wires things up. Nothing waits for the disk or for git until this has returned. */
export function activate(context: vscode.ExtensionContext): Unturn {
  const sessions = (running = new Sessions());
  const ready = new Promise((resolve) => setImmediate(resolve)).then(sessions.sync);
  const buffers = new Buffers();
  const openFiles = new OpenFiles(buffers);
  const unsaved = new Unsaved(sessions, buffers);
  const mergeViews = new MergeViews(sessions);
  const operations = new Operations(context.extensionUri, openFiles, unsaved, mergeViews);
  const decisions = new Decisions(operations, unsaved);
  const placement = new Placement(sessions, unsaved);
  const timeline = new Timeline(sessions);
  const agentOffer = new AgentOffer(context.globalState, timeline);
  const panel = new DiffPanel(context, sessions, operations, decisions, ready);

  context.subscriptions.push(
    log,
    buffers,
    openFiles,
    mergeViews,
    operations,
    unsaved,
    placement,
    timeline,
    panel,
    handOverPersonsWrites(sessions, buffers),
    serveRecordedFiles(sessions, ready),
    registerLenses(sessions, placement),
    registerReviewHover(sessions, placement),
    registerBadges(sessions),
    showWaitingFiles(sessions),
    showMarks(sessions, placement, context.extensionUri),
    showBlame(sessions, placement),
    showStatus(sessions),
    showCoverage(sessions),
    tellOfUncovered(sessions),
    raiseAlarms(sessions, context.workspaceState),
    registerRecordingCommands(sessions),
    registerTimelineCommands(sessions, timeline),
    registerReviewCommands({ sessions, placement, decisions, operations, panel }),
    registerUndoCommands(sessions, operations, decisions),
    registerDiffCommands(sessions, panel),
    registerHistoryCommands(sessions, context.workspaceState),
    agentOffer,
  );

  inBackground(
    'Sharing settings',
    ready.then(() => context.subscriptions.push(shareSettings(context.globalState))),
  );
  inBackground(
    'Setting up agents',
    ready.then(() => provideRuntime(context, sessions)).then(() => agentOffer.open()),
  );
  return { ready, sessions, timeline };
}

export async function deactivate(): Promise<void> {
  await running?.close();
}
