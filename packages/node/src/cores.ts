import { availableParallelism } from 'node:os';
import { thisMachine } from './worker/gpus';

/** A group's quota and period, in each version of cgroups. With no limit, the quota is "max" or -1. */
const LIMITS = [
  { group: /^0::(.*)/m, root: '/sys/fs/cgroup', files: ['cpu.max'] },
  {
    group: /^\d+:(?:\w+,)*cpu(?:,\w+)*:(.*)/m,
    root: '/sys/fs/cgroup/cpu',
    files: ['cpu.cfs_quota_us', 'cpu.cfs_period_us'],
  },
];

/** The cores that this process may keep busy. Node 20 takes no account of a container's CPU quota. */
export function usableCores(read = thisMachine.read, visible = availableParallelism()): number {
  const groups = read('/proc/self/cgroup');
  const quotas = LIMITS.flatMap(({ group, root, files }) => {
    const names = (group.exec(groups)?.[1] ?? '').split('/');
    // Each group above this one limits it too. In a container, the root is often the only one that can be seen.
    return names.map((_, index) => {
      const folder = root + names.slice(0, index + 1).join('/');
      const texts = files.map((file) => read(`${folder}/${file}`));
      const [quota = 0, period = 0] = texts.join(' ').split(/\s+/).map(Number);
      return quota > 0 && period > 0 ? Math.ceil(quota / period) : Infinity;
    });
  });
  return Math.min(visible, ...quotas);
}
