/** A word as it can be pasted into a shell: any POSIX one or, on Windows, PowerShell and Git Bash, and cmd where it can be. */
export function shellWord(word: string, platform: NodeJS.Platform = process.platform): string {
  // At a word's start, zsh expands `=` and PowerShell `@`. PowerShell also reads a comma as making a list.
  if (/^[\w./+:-][\w@+=:./-]*$/.test(word)) return word;
  if (platform !== 'win32') return `'${word.replaceAll("'", `'\\''`)}'`;
  // cmd knows only double quotes, within which the other two expand these signs.
  return /[$`"]/.test(word) ? `'${word.replaceAll("'", "''")}'` : `"${word}"`;
}
