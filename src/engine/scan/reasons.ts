import type { GapReason } from '../store/entry';

export const GAP_REASONS: Record<GapReason, string> = {
  'too-large': 'larger than the size limit',
  generated: 'dependencies, build output, a cache or a log',
  'over-budget': 'an ignored folder with too many files or bytes',
  excluded: 'excluded by .unturnignore or the exclude setting',
  unreadable: 'it cannot be read',
  special: 'a socket, pipe or device',
  'edits-only': 'only files that edit tools name are recorded here',
  forgotten: 'erased with `unturn forget`',
  damaged: 'its copy in the store was damaged',
  imported: 'the tool that recorded this turn left it out',
};
