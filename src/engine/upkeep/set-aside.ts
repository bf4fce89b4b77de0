// Repair deletes nothing. What it replaces goes to `damaged/`, in a folder for each repair.
import { constants, cpSync, lstatSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifThere, renameWhenFree } from '../base';

export const damagedFolder = (storeDir: string): string => join(storeDir, 'damaged');

/** Names are relative to the store. One that is not there is passed over. */
export class Aside {
  readonly folder: string;
  isUsed = false;

  constructor(private readonly storeDir: string) {
    this.folder = join(damagedFolder(storeDir), new Date().toISOString().replaceAll(':', '-'));
  }

  move(name: string): void {
    this.take(name, renameWhenFree);
  }

  copy(name: string): void {
    this.take(name, (from, to) => cpSync(from, to, { mode: constants.COPYFILE_FICLONE }));
  }

  placeFor(name: string): string {
    const place = join(this.folder, name);
    mkdirSync(dirname(place), { recursive: true });
    this.isUsed = true;
    return place;
  }

  private take(name: string, transfer: (from: string, to: string) => void): void {
    const file = join(this.storeDir, name);
    if (ifThere(() => lstatSync(file))) transfer(file, this.placeFor(name));
  }
}
