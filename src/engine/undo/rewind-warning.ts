import type { History } from '../model/history';
import type { Warning } from '../model/steps/description';

/** For an oops that reverses a rewind's files: the chat that goes with them is the original. */
export async function aboutRewind({ ledger }: History, operation: number): Promise<Pick<Warning, 'message' | 'command'>[]> {
  const fork = (await ledger.list('forks')).find((other) => other.operation === operation);
  if (!fork) return [];
  return [
    {
      message: 'These files go with the original chat, which the rewind left whole. Resume it with:',
      command: fork.resumeParent,
    },
  ];
}
