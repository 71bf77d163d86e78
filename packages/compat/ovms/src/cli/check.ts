import { plural, print, printError, printNotices } from '@inferloom/command/terminal';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import { translateAll } from '../load/translate';
import type { Servable, TensorMetadata, Unavailable } from '../types';

function titleOf({ kind, name, version }: Servable | Unavailable): string {
  return `${kind} ${name}${kind === 'model' && version !== undefined ? `, version ${version}` : ''}`;
}

const describe = (tensors: TensorMetadata[]): string =>
  tensors.map(({ name, type, shape }) => (shape ? `${name} ${type} [${shape}]` : name)).join(', ');

/** Checks every model and pipeline. A missing file is only a notice, since the config may be for another machine. */
export async function check(opened: OpenedConfig, file: string): Promise<void> {
  const { servables, unavailable, notices, metrics } = await translateAll(opened, { draft: true });
  if (metrics?.enable && metrics.metrics_list)
    (await import('../server/node/metrics')).checkMetrics(metrics.metrics_list);
  printNotices(notices.map(({ message }) => message));
  const countOf = (kind: string): string =>
    plural(new Set(servables.filter((each) => each.kind === kind).map(({ name }) => name)).size, kind);
  const verdict = unavailable.length > 0 ? `has ${plural(unavailable.length, 'fault')}. The rest is valid` : 'is valid';
  const lines = servables.flatMap((servable) => [
    `  ${titleOf(servable)}`,
    `    inputs: ${describe(servable.inputs)}`,
    `    outputs: ${describe(servable.outputs)}`,
  ]);
  print(`${file} ${verdict}: ${countOf('model')}, ${countOf('pipeline')}.`, ...lines);
  for (const each of unavailable) {
    printError(each.error.code, `${titleOf(each)}: ${each.error.message}`);
    process.exitCode = 1;
  }
}
