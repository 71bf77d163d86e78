import { expect, test } from 'vitest';
import { usableCores } from './cores';

const v1 = (folder, quota) => ({
  [`${folder}/cpu.cfs_quota_us`]: `${quota}\n`,
  [`${folder}/cpu.cfs_period_us`]: '100000\n',
});

// The files' forms are those of the kernel's cgroup-v2.rst and sched-bwc.rst.
test.for([
  ['no cgroups', '', {}, 64],
  ['no limit', '0::/\n', { '/cpu.max': 'max 100000\n' }, 64],
  ['docker run --cpus 2', '0::/\n', { '/cpu.max': '200000 100000\n' }, 2],
  ['a quarter of a core', '0::/\n', { '/cpu.max': '25000 100000\n' }, 1],
  ['a quota of more than there are', '0::/\n', { '/cpu.max': '9900000 100000\n' }, 64],
  [
    'a service in a slice',
    '0::/a.slice/b.service\n',
    { '/a.slice/cpu.max': '250000 100000\n', '/a.slice/b.service/cpu.max': '800000 100000\n' },
    3,
  ],
  ['version 1 in a container', '5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n', v1('/cpu', 400_000), 4],
  [
    'version 1 on a host',
    '5:cpuset:/other\n4:cpuacct,cpu:/job\n0::/\n',
    { ...v1('/cpu', -1), ...v1('/cpu/job', 300_000) },
    3,
  ],
])('the cores of 64 that may be used with %s', ([, groups, files, cores]) => {
  const read = (path) => (path === '/proc/self/cgroup' ? groups : (files[path.replace('/sys/fs/cgroup', '')] ?? ''));
  expect(usableCores(read, 64)).toBe(cores);
});
