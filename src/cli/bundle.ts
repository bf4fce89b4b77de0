/** Loads a sibling in `dist/` (see scripts/build.ts), so that a command parses only the code it runs. */
export function loadBundle<Exports>(name: string): Exports {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- an import would be inlined by the bundler
  return require(`${__dirname}/${name}.js`) as Exports;
}
