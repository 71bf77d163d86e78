import { type AnyStep, BASE_KINDS, failure, findUnknownKind, isRecord, quoted } from '@inferloom/core';
import { type FaceStep, faceSteps } from '@inferloom/faces/index';
import type { PythonPlace, PythonStep } from '@inferloom/python/step';
import type { TableStep } from '@inferloom/tables/steps/index';
import type { ArrayStep } from '@inferloom/tensors/arrays/index';
import { type TensorStep, tensorSteps } from '@inferloom/tensors/index';
import type { TextStep } from '@inferloom/text/index';
import { type VisionStep, visionSteps } from '@inferloom/vision/index';

export type BuiltInStep = TensorStep | VisionStep | FaceStep | PythonStep | ArrayStep | TableStep | TextStep;

const commonSteps: readonly AnyStep[] = [...tensorSteps, ...visionSteps, ...faceSteps];

/** Steps that load only for a config that uses one, by the part of their names before the dot. */
const FAMILIES: Record<string, (place?: PythonPlace) => Promise<readonly AnyStep[]>> = {
  konduit: async () => (await import('@inferloom/konduit/steps/index')).konduitSteps,
  ovms: async () => (await import('@inferloom/ovms/steps/index')).ovmsSteps,
  python: async (place) => [(await import('@inferloom/python/step')).pythonStep(place)],
  table: async () => (await import('@inferloom/tables/steps/index')).tableSteps,
  tensor: async () => (await import('@inferloom/tensors/arrays/index')).arraySteps,
  text: async () => (await import('@inferloom/text/index')).textSteps,
};

async function withFamilies(names: string[], place?: PythonPlace): Promise<AnyStep[]> {
  const families = await Promise.all(names.map((name) => FAMILIES[name]?.(place) ?? []));
  return [...commonSteps, ...families.flat()];
}

export const allBuiltInSteps = (): Promise<AnyStep[]> => withFamilies(Object.keys(FAMILIES));

/** The steps to check a config against. An unknown name brings in every family, so that the suggestion is the best. */
export async function stepsFor(config: unknown, own: readonly AnyStep[], place?: PythonPlace): Promise<AnyStep[]> {
  checkOwnSteps(own);
  const used = [...namesUsed(config)].filter((name) => !commonSteps.some((step) => step.name === name));
  const needed = await withFamilies(
    Object.keys(FAMILIES).filter((key) => used.some((name) => name.startsWith(`${key}.`))),
    place,
  );
  const known = new Set([...needed, ...own].map(({ name }) => name));
  // The user's steps come last, so one of theirs keeps its name when a later release builds in the same.
  return [...(used.every((name) => known.has(name)) ? needed : await allBuiltInSteps()), ...own];
}

/** The config is not checked yet: it may be of any shape or depth, and may hold itself. */
function namesUsed(config: unknown): Set<string> {
  const names = new Set<string>();
  const nodes = new Set([config]);
  for (const node of nodes) {
    if (!isRecord(node)) continue;
    if (typeof node.use === 'string') names.add(node.use);
    if (isRecord(node.steps)) for (const inner of Object.values(node.steps)) nodes.add(inner);
  }
  return names;
}

function checkOwnSteps(own: readonly AnyStep[]): void {
  for (const [index, step] of own.entries()) {
    if (typeof step?.name !== 'string' || typeof step.run !== 'function' || !step.inputs || !step.outputs) {
      throw failure(
        'invalid-config',
        `Item ${index} given to serveSteps is not a step.`,
        'Make it with defineStep: a name, inputs, outputs and run.',
      );
    }
    const unknown = findUnknownKind(step.inputs, 'inputs') ?? findUnknownKind(step.outputs, 'outputs');
    if (unknown) {
      const remedy = `Write one of ${quoted(BASE_KINDS)}, or a list or a record of them.`;
      throw failure('invalid-config', `In your step "${step.name}", ${unknown}`, remedy);
    }
    if (own.slice(0, index).some((other) => other.name === step.name && other !== step)) {
      throw failure('invalid-config', `Two of your steps are named "${step.name}".`, 'Rename one.');
    }
  }
}
