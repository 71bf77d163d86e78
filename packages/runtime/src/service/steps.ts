import { type AnyStep, BASE_KINDS, failure, findUnknownKind, quoted } from '@inferloom/core';
import { namesUsed } from '@inferloom/core/config/names-used';
import type { Pack } from './pack';

/** The steps of the packs, with those lazy ones whose prefix `isWanted`. */
async function loadSteps(
  packs: readonly Pack[],
  isWanted: (prefix: string) => boolean,
  base?: string,
): Promise<AnyStep[]> {
  const loaded = packs.map(async ({ steps = [], lazySteps }) =>
    lazySteps?.prefixes.some(isWanted) ? [...steps, ...(await lazySteps.load(base))] : steps,
  );
  return (await Promise.all(loaded)).flat();
}

export const allStepsOf = (packs: readonly Pack[]): Promise<AnyStep[]> => loadSteps(packs, () => true);

/** The steps to check a config against. An unknown name loads every pack, so that the error suggests the nearest. */
export async function stepsFor(
  config: unknown,
  packs: readonly Pack[],
  own: readonly AnyStep[],
  base?: string,
): Promise<AnyStep[]> {
  checkOwnSteps(own);
  const isIn = (steps: readonly AnyStep[], name: string): boolean => steps.some((step) => step.name === name);
  const present = [...packs.flatMap(({ steps = [] }) => steps), ...own];
  const missing = [...namesUsed(config)].filter((name) => !isIn(present, name));
  const needed = await loadSteps(packs, (prefix) => missing.some((name) => name.startsWith(prefix)), base);
  // The user's steps come last, so one of theirs keeps its name when a later release builds in the same.
  return [...(missing.every((name) => isIn(needed, name)) ? needed : await allStepsOf(packs)), ...own];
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
