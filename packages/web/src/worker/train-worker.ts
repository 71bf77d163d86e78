import type { Job } from '@inferloom/train/protocol';
import { runJob } from '@inferloom/train/run-job';

self.onmessage = ({ data }: MessageEvent<Job>) => runJob(data, (event) => self.postMessage(event));
