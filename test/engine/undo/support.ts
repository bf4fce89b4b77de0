/** A shell command that replaces one whole line. */
export const edit = (from: string, to: string, file = 'a.txt') => `sed -i 's/^${from}$/${to}/' ${file}`;
