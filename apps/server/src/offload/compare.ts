import { InferloomError, isRecord, quoted, toJson } from '@inferloom/core';
import type { HostedModel, HostedPart } from '@inferloom/runtime/hosting/protocol';
import type { Acceptance, OfferedPart } from '@inferloom/runtime/offload/protocol';
import type { ServedPipeline } from '@inferloom/serving/pipeline';

interface Candidate {
  pipeline: ServedPipeline;
  part: HostedPart;
}

const show = (value: unknown): string => (value === undefined ? 'not set' : toJson(value).slice(0, 120));

/** The first place where two JSON values differ, in words. */
function findDifference(theirs: unknown, ours: unknown, path: string[] = []): string | undefined {
  if (Array.isArray(theirs) && Array.isArray(ours) && theirs.length === ours.length)
    return findDifference({ ...theirs }, { ...ours }, path);
  if (isRecord(theirs) && isRecord(ours)) {
    for (const key of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
      const difference = findDifference(theirs[key], ours[key], [...path, key]);
      if (difference) return difference;
    }
    return undefined;
  }
  if (theirs === ours) return undefined;
  return `"${path.join('.')}" is ${show(theirs)} here, and ${show(ours)} on the server.`;
}

const modelsOf = ({ pipeline, part }: Candidate): HostedModel[] =>
  part.models.map((name) => pipeline.description.models[name] as HostedModel);

function compare(offered: OfferedPart, candidate: Candidate): string | undefined {
  const { work, reads } = candidate.part;
  const difference = findDifference(offered.work, JSON.parse(toJson(work)));
  if (difference) return difference;
  if (offered.reads?.some((name) => !reads?.includes(name)))
    return `Its outputs ${quoted(offered.reads)} are read here, and ${quoted(reads ?? [])} on the server.`;
  for (const [index, { fingerprint, source }] of modelsOf(candidate).entries()) {
    const reading = offered.readings?.[index];
    const setting = reading && findDifference(reading, JSON.parse(toJson(source.reading)));
    if (setting) return `For the model "${offered.models[index]}", ${setting}`;
    const place = offered.hashes[index]?.findIndex((hash, file) => hash !== fingerprint.hashes[file]) ?? -1;
    if (place < 0) continue;
    const [theirs, ours] = [offered.hashes[index]?.[place], fingerprint.hashes[place]];
    return `The model "${offered.models[index]}" has the SHA-256 ${theirs} here, and ${ours} on the server.`;
  }
  return undefined;
}

const lastName = (step: string): string | undefined => step.split('.').at(-1);
const useOf = (work: unknown): unknown => (isRecord(work) ? work.use : undefined);

/** Finds the server's part that does what a page's does, or says how the nearest differs. */
export function accept(offered: OfferedPart, wanted: string | undefined, all: readonly ServedPipeline[]): Acceptance {
  const named = all.filter(
    ({ name, description }) => wanted !== undefined && [name, description.name].includes(wanted),
  );
  const similarity = ({ part }: Candidate): number =>
    4 * Number(part.step === offered.step) +
    2 * Number(lastName(part.step) === lastName(offered.step)) +
    Number(useOf(part.work) === useOf(offered.work));
  // With no hash to go by, only its name tells a model from another that the same step runs.
  const hasSameModels = ({ part }: Candidate): boolean =>
    part.models.every((name, index) => name === offered.models[index] || offered.hashes[index]?.length);
  const candidates = (named.length > 0 ? named : all)
    .flatMap((pipeline) => pipeline.description.parts.map((part) => ({ pipeline, part })))
    .filter((candidate) => similarity(candidate) > 0)
    .sort((a, b) => similarity(b) - similarity(a));

  const found = candidates.find((candidate) => hasSameModels(candidate) && !compare(offered, candidate));
  if (found) return { id: found.part.id, models: modelsOf(found) };
  const [nearest] = candidates;
  let reason = `The server has no such step. It serves ${quoted(all.map(({ name }) => name))}.`;
  if (nearest) {
    const { part, pipeline } = nearest;
    const otherModels = `It runs ${quoted(offered.models)} here, and ${quoted(part.models)} on the server.`;
    reason = `It differs from "${part.step}" in the server's "${pipeline.name}". ${compare(offered, nearest) ?? otherModels}`;
  }
  const remedy = 'Give the page and the server the same step, options and model.';
  throw new InferloomError('server-mismatch', { reason, remedy, where: { step: offered.step } });
}
