// The second thread of the stamp check. The build makes it a bundle of its own.
import { parentPort } from 'node:worker_threads';
import { checkNextFolder, type Job } from './stamp-check';

parentPort?.on('message', (job: Job) => {
  while (checkNextFolder(job));
});
