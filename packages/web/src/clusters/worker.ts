import { serveClusters } from '@inferloom/faces/cluster/service';
import { UNREADABLE } from '@inferloom/runtime/worker-failure';
import type { Endpoint } from 'comlink';
import { nextTask } from '../next-task';
import { onUnreadable } from '../on-unreadable';

onUnreadable(self, () => reportError(new Error(UNREADABLE)));
serveClusters(self as Endpoint, nextTask);
