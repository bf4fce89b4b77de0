import pc from 'picocolors';

export function isTerminal(stream: { isTTY?: boolean }): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export const style = pc.createColors(isTerminal(process.stdout) && !process.env.NO_COLOR);
export const stderrStyle = pc.createColors(isTerminal(process.stderr) && !process.env.NO_COLOR);
