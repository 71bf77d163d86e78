import { InferloomError, parseJsonFile, validate } from '@inferloom/core';
import type { Context } from '../context';
import { type Mapping, mappingSchema } from '../schema';
import type { Settings } from './settings';

const MAPPING_FILE = 'mapping_config.json';
/** In the order that OVMS looks for them. */
const ENDINGS = ['.xml', '.onnx', '.pdmodel', '.pb', '.tflite'];
/** These formats have no magic number, so the reader would report them as damaged ONNX. */
const UNSUPPORTED = { '.pdmodel': 'PaddlePaddle', '.pb': 'TensorFlow' };
const CLOUD = /^(s3|gs|az|azfs):\/\//i;

export interface VersionFolder {
  version: number;
  path: string;
  /** `replaced`: the caller has another source. `absent`: there is no such folder, and this is a draft. */
  state: 'present' | 'replaced' | 'absent';
}

/** The versions that a model's policy picks, lowest first. There is at least one. */
export async function findVersions({ entry, at }: Settings, key: string, context: Context): Promise<VersionFolder[]> {
  const base = entry.base_path.replace(/[\\/]+$/, '');
  const { latest, specific, all } = entry.model_version_policy ?? {};
  const likely = [...new Set(specific?.versions.length ? specific.versions : [1])].sort((a, b) => a - b);
  const assumed = (state: VersionFolder['state']): VersionFolder[] =>
    likely.map((version) => ({ version, path: `${base}/${version}`, state }));
  const reportMissing = (reason: string, remedy: string): VersionFolder[] => {
    context.reportMissing([...at, 'base_path'], reason, remedy, 'file-error');
    return assumed('absent');
  };
  if (context.options.replaced?.includes(key)) return assumed('replaced');
  if (CLOUD.test(base))
    return reportMissing('Cloud storage is not read.', 'Copy or mount the folder, and give its path.');
  const names = await context.host.list(base, likely.map(String));
  if (!names)
    return reportMissing(`There is no folder ${base}.`, 'Put the model in its subfolder "1", or correct the path.');

  const numbered = new Map(names.filter((name) => /^\d{1,15}$/.test(name)).map((name) => [Number(name), name]));
  numbered.delete(0);
  const found = [...numbered.keys()].sort((a, b) => a - b);
  if (found.length === 0) {
    const parent = /^(.+)[\\/]\d+$/.exec(base)?.[1];
    const remedy = parent ? `If it is a version's folder, name ${parent}.` : `Move the model's files into ${base}/1.`;
    return reportMissing(`${base} has no numbered subfolder.`, remedy);
  }
  const allowed = found.filter((version) => specific?.versions.includes(version) ?? true);
  const failed = context.options.without?.filter(({ name }) => name === entry.name).map(({ version }) => version);
  const usable = allowed.filter((version) => !failed?.includes(version));
  const picked = (usable.length > 0 ? usable : allowed).slice(all || specific ? 0 : -(latest?.num_versions ?? 1));
  const missing = specific?.versions.filter((version) => !numbered.has(version)) ?? [];
  const problem = [
    `${base} has no version ${missing.join(', ') || 'that is listed'}.`,
    `It has ${found.join(', ')}.`,
  ] as const;
  if (picked.length === 0) throw context.fault([...at, 'model_version_policy'], ...problem);
  if (missing.length > 0) context.notice([...at, 'model_version_policy'], ...problem);
  return picked.map((version) => ({ version, path: `${base}/${numbered.get(version)}`, state: 'present' }));
}

/** The model's file in a version's folder, and the names that the folder gives its tensors. */
export async function readFolder(
  { path, state }: VersionFolder,
  { entry, at }: Settings,
  context: Context,
): Promise<{ source: string; mapping: Mapping }> {
  if (state !== 'present') return { source: `${path}/model.xml`, mapping: {} };
  const stems = new Set(['model', path.split(/[\\/]/).at(-2) ?? 'model', entry.name]);
  const likely = [...stems].flatMap((stem) => [`${stem}.xml`, `${stem}.onnx`]);
  // macOS leaves a "._model.xml" beside each file that it copies.
  const names = ((await context.host.list(path, [...likely, MAPPING_FILE])) ?? []).filter((name) => name[0] !== '.');
  const [file] = ENDINGS.flatMap((ending) => names.filter((name) => name.toLowerCase().endsWith(ending)).sort());
  if (!file) {
    const remedy = `Put an OpenVINO IR or ONNX model there. Over HTTP, name it ${likely[0]} or ${likely[1]}, or use a mirror made by "inferloom pull".`;
    throw context.fault([...at, 'base_path'], `No model was found in ${path}.`, remedy, 'file-error');
  }
  const [, framework] = Object.entries(UNSUPPORTED).find(([ending]) => file.toLowerCase().endsWith(ending)) ?? [];
  if (framework) {
    const reason = `${path}/${file} is a ${framework} model, and those are not read.`;
    const remedy = `Convert it to IR with OpenVINO's "ovc", or to ONNX.`;
    throw context.fault([...at, 'base_path'], reason, remedy, 'unsupported-model');
  }
  const mapping = names.includes(MAPPING_FILE) ? await readMapping(`${path}/${MAPPING_FILE}`, context) : {};
  return { source: `${path}/${file}`, mapping };
}

async function readMapping(file: string, { host }: Context): Promise<Mapping> {
  const json = parseJsonFile(await host.read(file), file, 'invalid-config', 'Correct it.');
  const { value, faults } = validate(mappingSchema, json);
  if (value) return value;
  const { path, reason, remedy } = faults[0] as (typeof faults)[number];
  throw new InferloomError('invalid-config', { reason, remedy, where: { file, key: path.join('.') } });
}
