// Compiling a large bundle takes almost as long as starting Node, so the build stores V8's bytecode beside it.
// Node's own compile cache needs 22.1.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** Bytecode fits only the V8 that made it. With any other there is no such file, and the source is compiled as usual. */
export function bytecodeFile(bundle: string): string {
  return `${bundle}.${process.versions.v8}-${process.platform}-${process.arch}.bytecode`;
}

export function compile(bundle: string, cachedData?: Buffer): Script {
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(bundle, 'utf8')}\n})`;
  return new Script(source, { filename: bundle, cachedData });
}

/** Loads a bundle that lies beside this one, with the bytecode where there is any. */
export function loadCompiled<Exports>(name: string): Exports {
  const bundle = `${__dirname}/${name}.js`;
  const bytecode = existsSync(bytecodeFile(bundle)) ? readFileSync(bytecodeFile(bundle)) : undefined;
  const loaded = { exports: {} };
  compile(bundle, bytecode).runInThisContext()(loaded.exports, require, loaded, bundle, __dirname);
  return loaded.exports as Exports;
}
