import { execSync } from 'node:child_process';

/** Does to the files what a captured tool call did. */
export function actOut(cwd, input) {
  const text = JSON.stringify(input);
  if (text.includes('goodbye')) execSync('[ ! -f hello.txt ] || echo goodbye >hello.txt', { cwd });
  else if (text.includes('hello.txt')) execSync('echo hello >hello.txt', { cwd });
  else if (/^(rm|touch) /.test(input.command ?? '')) execSync(input.command.replace('; exit 3', ''), { cwd });
}
