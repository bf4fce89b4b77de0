import { hasSecretName } from '../scan/names';
import { isBlob, type Entry, type Oid } from '../store';
import type { Ledger } from './ledger';

const DIGITS = 16;
const EMPTY_FILE = 'e69de29bb2d1d643';
const MOST_VERSIONS = 20;

/** Names a file's content. Empty files, which are all alike, have none. */
export function contentOf(entry: Entry | undefined): Oid | undefined {
  const content = isBlob(entry) ? entry.oid.slice(0, DIGITS) : undefined;
  return content === EMPTY_FILE ? undefined : content;
}

/** The ledger's private paths, and the contents by which their copies are known. */
export class PrivateFiles {
  private readonly secrets: Set<Oid>;
  private readonly changed = { paths: false, versions: false };

  private constructor(
    readonly paths: Set<string>,
    private readonly versions: Map<string, Oid[]>,
  ) {
    this.secrets = new Set([...versions.values()].flat());
  }

  static async read(ledger: Ledger): Promise<PrivateFiles> {
    const [paths, versions] = await Promise.all([ledger.list('private'), ledger.list('private-contents')]);
    return new PrivateFiles(new Set(paths), new Map(versions));
  }

  has(path: string): boolean {
    return this.paths.has(path) || hasSecretName(path);
  }

  add(path: string): void {
    this.changed.paths ||= !this.paths.has(path);
    this.paths.add(path);
  }

  isSecret(content: Oid | undefined): content is Oid {
    return content !== undefined && this.secrets.has(content);
  }

  addSecret(path: string, content: Oid | undefined): void {
    if (content === undefined || this.secrets.has(content)) return;
    this.secrets.add(content);
    this.versions.set(path, [...(this.versions.get(path) ?? []), content]);
    this.changed.versions = true;
  }

  /** For content that an ordinary file held first. */
  dropSecret(content: Oid): void {
    this.changed.versions = this.secrets.delete(content) || this.changed.versions;
  }

  write(ledger: Ledger): void {
    if (this.changed.paths) ledger.setList('private', [...this.paths]);
    if (!this.changed.versions) return;
    const latest = (contents: Oid[]): Oid[] => contents.filter((content) => this.secrets.has(content)).slice(-MOST_VERSIONS);
    const versions = Array.from(this.versions, ([path, contents]): [string, Oid[]] => [path, latest(contents)]);
    ledger.setList(
      'private-contents',
      versions.filter(([, contents]) => contents.length > 0),
    );
  }
}
