import { alignColumns } from '@inferloom/command/table';
import { fileSize, plural, print } from '@inferloom/command/terminal';
import { type Port, reasonOf } from '@inferloom/core';
import { sha256 } from '@inferloom/store/hash';
import { type EngineSupport, probeEngines } from './inspect-engines';
import { describeProfile, profileModel } from './inspect-profile';
import { openModel, type SourceFlags } from './open-model';

const MAX_LABELS_SHOWN = 8;
const NOT_A_GRAPH = 'The compiler does not take TensorFlow.js models.';

export async function inspect(
  source: string,
  flags: SourceFlags & { json?: boolean; profile?: boolean },
): Promise<void> {
  const { runnable, format, labels, sets } = await openModel(source, flags);
  const [{ files }] = sets as [(typeof sets)[number]];
  const { bytes, read } = files;
  // First, since probing turns V8's optimiser off.
  const timed =
    flags.profile && (runnable.format === 'onnx' ? await profileModel(runnable).catch(reasonOf) : NOT_A_GRAPH);
  const { engines, ports } = await probeEngines(runnable);
  const { runs, reason } = engines.find(({ engine }) => engine === 'compiled') ?? { reason: NOT_A_GRAPH };
  const { inputs = [], outputs = [] } = runnable.format === 'onnx' ? runnable : (ports ?? {});
  const report = {
    source,
    format,
    runsAs: runnable.format,
    bytes: [...read.values()].reduce((sum, { length }) => sum + length, 0),
    files: [...read.keys()],
    sha256: await sha256(bytes),
    inputs,
    outputs,
    labels,
    compiler: { compiles: runs === true, reason },
    engines,
    ...(typeof timed === 'string' ? { profile: null, profileError: timed } : timed && { profile: timed }),
  };
  if (!engines.some(({ runs }) => runs) || typeof timed === 'string') process.exitCode = 1;
  if (flags.json) return console.log(JSON.stringify(report));

  const isTranslated = runnable.format === 'onnx' && format !== 'ONNX';
  const shown = labels?.slice(0, MAX_LABELS_SHOWN).join(', ');
  print(
    ...alignColumns([
      ['Format', `${format}${isTranslated ? ', translated to ONNX' : ''}`],
      ['Size', `${fileSize(report.bytes)} in ${plural(read.size, 'file')}`],
      ['SHA-256', report.sha256],
      ['Compiles', runs ? 'Yes' : `No. ${reason}`],
      ...(labels ? [['Labels', `${labels.length}: ${shown}${labels.length > MAX_LABELS_SHOWN ? ', …' : ''}`]] : []),
    ]),
    ...section('Inputs', inputs.map(describePort)),
    ...section('Outputs', outputs.map(describePort)),
    ...section('In Node', engines.filter(({ where }) => where === 'node').map(describeSupport)),
    ...section('In a page', engines.filter(({ where }) => where === 'page').map(describeSupport)),
    ...(typeof timed === 'string' ? ['', `There is no profile. ${timed}`] : timed ? describeProfile(timed) : []),
  );
}

function describePort({ name, type, shape, layout = '' }: Port): string[] {
  return [name, type ?? 'any', shape ? `[${shape.map((length) => length ?? '?').join(', ')}]` : 'any shape', layout];
}

function describeSupport({ engine, backend, runs, reason = '' }: EngineSupport): string[] {
  return [engine, backend, runs === null ? 'maybe' : runs ? 'yes' : 'no', reason.replace(/\s+/g, ' ')];
}

const section = (title: string, rows: string[][]): string[] => [
  '',
  title,
  ...alignColumns(rows).map((line) => `  ${line}`),
];
