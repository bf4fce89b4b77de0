import path from 'node:path';
import { Option } from 'commander';
import { isGlob } from '../../engine';
import { repeated } from '../arguments';
import type { WorkspaceContext } from '../command';

export function excludeOption(): Option {
  return new Option('--exclude <glob>', 'all but this file, folder or glob (repeats)').argParser(repeated);
}

/** The workspace's name for a typed path or glob. A glob without a slash fits at any depth below the current folder. */
export function globFrom(context: WorkspaceContext, typed: string): string {
  const isBare = isGlob(typed) && path.basename(typed) === typed;
  return isBare && context.path('.') ? `${context.path('.')}/**/${typed}` : context.path(typed);
}
