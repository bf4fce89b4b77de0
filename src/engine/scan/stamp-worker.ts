// The second thread of the stamp check. The build makes it a bundle of its own.
import { workerData } from 'node:worker_threads';
import { checkNextFolder } from './stamp-check';

while (checkNextFolder(workerData));
