// Runs the layers of one segment on a batch, in the form that suits its size.

import { getOrInsert, storageOf, type Tensor, type Tuning } from '@inferloom/core';
import type { GpuContext } from '@inferloom/gpu/context';
import { relativeError } from '@inferloom/graph/tensor/compare';
import type { View } from '@inferloom/graph/tensor/view';
import type { FeatureMap } from '../../program/buffers';
import { boundedCache } from '../../run/cache';
import { sharesOf } from '../../run/shares';
import { cut, type Span } from '../../run/spans';
import type { Segment, SegmentRunner } from '../../run/steps';
import { mayBePixels } from '../kernels/roots';
import { pixelsIn } from '../layers';
import { type Plan, planRun, type Shapes } from '../plan/plan';
import { type Form, formIn } from '../plan/tilings';
import { execute, type Outcome, type Request } from './execute';
import type { Memory } from './memory';
import { mapFilters } from './results';
import { FIRST_FORM, Tuner } from './tuner';
import { sizeClass, type Variant, variantsOf } from './variants';

/** Items of a batch go through together while their maps fit in this much. */
const BATCH_BYTES = 256_000_000;
/** Texts come in many lengths. */
const SHAPES_KEPT = 64;
/** How far float16 may move a result, as a share of its length. It is a cosine of 0.99999. */
const MOST_HALF_ERROR = 0.005;

export interface Host {
  context: GpuContext;
  memory: Memory;
  /** See `mapsByRows`. */
  byRows: Map<string, FeatureMap>;
  /** The forms that have been chosen, by device and size. */
  tuning: Tuning;
  /** If set, nothing is tuned. */
  form?: Form;
}

/** What is kept for one set of shapes. */
interface Shaped {
  key: string;
  variants: Map<string, Variant>;
  plans: Map<Variant, Plan>;
  tuner: Tuner;
}

export interface GpuSegment {
  run: SegmentRunner;
  /** Compiles for a typical input. It rejects if the device refuses a shader. */
  warmUp(): Promise<void>;
}

export function gpuSegment(segment: Segment, host: Host): GpuSegment {
  const [{ context, memory, tuning }, { layers, roots, results }] = [host, segment];
  const [variantFor, sharesFor] = [variantsOf(segment, memory, context), sharesOf(segment)];
  const cached = boundedCache<Shaped>(SHAPES_KEPT);
  /** The latest variant in float32. It serves any size while a better one compiles. */
  let standIn: Variant | undefined;

  function shapedFor(key: string, { extentOf }: Shapes): Shaped {
    return cached(key, () => {
      const size = sizeClass(layers.reduce((sum, { output }) => sum + pixelsIn(extentOf(output)), 0));
      const tuner = new Tuner(context.device.features.has('shader-f16'));
      return {
        key: `${context.name}, ${layers.length} layers of ${size}`,
        variants: new Map(),
        plans: new Map(),
        tuner,
      };
    });
  }

  const variantIn = ({ variants }: Shaped, form: Form, { extentOf }: Shapes): Variant =>
    getOrInsert(variants, form.style + form.isHalf, () => variantFor(form, extentOf));

  /** The form's own variant if that is compiled, and else one that is. */
  async function prepare(shaped: Shaped, form: Form, shapes: Shapes): Promise<[Variant, Plan]> {
    let variant = variantIn(shaped, form, shapes);
    if (!variant.pipelines) variant = standIn ?? variantIn(shaped, { ...form, isHalf: false }, shapes);
    await variant.compiled;
    if (!variant.isHalf) standIn = variant;
    return [variant, getOrInsert(shaped.plans, variant, () => planRun(variant.dispatches, segment, shapes))];
  }

  async function runShare(shaped: Shaped, request: Request): Promise<View[]> {
    const { key, tuner } = shaped;
    const runIn = async (form: Form, given = request): Promise<Outcome> =>
      execute(context, memory, segment, await prepare(shaped, form, request.shapes), given);
    const chosen = host.form ?? formIn(tuning.choices[key]);
    if (chosen) {
      const { views, hasOverflowed } = await runIn(chosen);
      if (!hasOverflowed) return views;
      tuning.choose(key, { ...chosen, isHalf: false });
      return (await runIn({ ...chosen, isHalf: false })).views;
    }

    const form = tuner.next ?? tuner.best;
    const { pipelines, hasFailed, isHalf } = variantIn(shaped, form, request.shapes);
    const isChecked = isHalf && pipelines;
    // A row on the edge of a filter could fall either way.
    const given = isChecked ? { ...request, filters: [] } : request;
    const start = performance.now();
    const { views, hasOverflowed } = await runIn(pipelines ? form : tuner.best, given);
    const ms = performance.now() - start;
    const exact = isChecked ? (await runIn(tuner.best, given)).views : views;
    const differs = views.some(
      ({ data }, at) => isChecked && relativeError(data, exact[at]?.data ?? []) > MOST_HALF_ERROR,
    );
    if (tuner.next && (pipelines || hasFailed)) tuner.record(hasFailed || hasOverflowed || differs ? Infinity : ms);
    if (!tuner.next) tuning.choose(key, tuner.best);
    return exact;
  }

  return {
    async warmUp() {
      const variant = variantFor({ ...(host.form ?? FIRST_FORM), isHalf: false }, (map) => map);
      await variant.compiled;
      standIn = variant;
    },
    async run(tensors, extentOf, given = []) {
      const shares = sharesFor(extentOf);
      const recipes = roots.map((root, at) =>
        mayBePixels(root) ? storageOf(tensors[at], 'images')?.recipe : undefined,
      );
      const key = shares.key + JSON.stringify(recipes);
      function inShare(count: number): [Shaped, Shapes] {
        const shapes: Shapes = { extentOf: shares.extentsFor(count), recipeOf: (map) => recipes[roots.indexOf(map)] };
        return [shapedFor(count + key, shapes), shapes];
      }

      let spans: Span[] = [[0, shares.batch]];
      if (shares.isDivisible) {
        const [shaped, shapes] = inShare(shares.batch);
        const { mapBytes, inputBytes } =
          shaped.plans.values().next().value ?? (await prepare(shaped, host.form ?? FIRST_FORM, shapes))[1];
        // Variants place their maps a little differently, so this leaves room.
        const most = Math.min(BATCH_BYTES, context.maxBytes / 2);
        const together = Math.max(1, Math.floor((shares.batch * most) / Math.max(mapBytes, inputBytes)));
        spans = cut(shares.batch, Math.ceil(shares.batch / together));
      }
      const parts: View[][] = [];
      for (const span of spans) {
        const [shaped, shapes] = inShare(span[1] - span[0]);
        const inputs = roots.map((root, at): Request['inputs'][0] => [
          tensors[at] as Tensor<'float32'>,
          shares.itemsOf(root, span),
        ]);
        parts.push(
          await runShare(shaped, { shapes, inputs, filters: mapFilters(given, host.byRows, results, shapes) }),
        );
      }
      return shares.join(parts);
    },
  };
}
