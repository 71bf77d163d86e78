import type { Session } from '@inferloom/core';
import { loadReference } from '../../program/reference';
import { openProgram } from '../../run/session';
import type { Segment } from '../../run/steps';
import type { RunValues } from '../../run/values';
import type { Executable, Stage } from '../artifact';
import type { StoredMap } from '../layers';
import type { ThreadPool } from './pool';
import { segmentRunner } from './segment';

export function openSession(executable: Executable, pool: ThreadPool, Values?: typeof RunValues): Promise<Session> {
  const stageOf = new Map(executable.stages.map((stage) => [stage.layer, stage]));
  const runnerOf = (segment: Segment<StoredMap>) =>
    segmentRunner(
      executable,
      segment,
      segment.layers.map((layer) => stageOf.get(layer) as Stage),
      pool,
    );
  return openProgram(executable.program, { runnerOf, dispose: () => pool.dispose() }, loadReference, Values);
}
