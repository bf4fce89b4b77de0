import { adoptBox } from './profile';

export { eventually } from './eventually';

/** The repository that the window has open, with the same scratch home as the editor. All API tests share it. */
export const box = adoptBox(process.env.UNTURN_TEST_BOX!);

// Here `process.execPath` may be the editor itself.
box.env.ELECTRON_RUN_AS_NODE = '1';
