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
const HALF_CHECKS = 4;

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
  /** What the whole batch would need in one buffer. */
  bytes?: number;
}

export interface GpuSegment {
  run: SegmentRunner;
  /** Waits for the shaders of a typical input. It rejects if the device refuses a shader. */
  warmUp(): Promise<void>;
}

const largestBuffer = ({ mapBytes, inputBytes }: Plan): number => Math.max(mapBytes, inputBytes);

export function gpuSegment(segment: Segment, host: Host): GpuSegment {
  const [{ context, memory, tuning }, { layers, roots, results }] = [host, segment];
  const [variantFor, sharesFor] = [variantsOf(segment, memory, context), sharesOf(segment)];
  const cached = boundedCache<Shaped>(SHAPES_KEPT);
  /** It serves any size while a better one compiles: the latest in float32, and at first that for a typical input. */
  let standIn = variantFor({ ...(host.form ?? FIRST_FORM), isHalf: false }, (map) => map);
  /** By key, how often float16 has been compared with float32. A choice from an earlier visit may be for other weights. */
  const halfChecks = new Map<string, number>();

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
    const own = variantIn(shaped, form, shapes);
    const variant = own.pipelines ? own : standIn;
    await variant.compiled;
    if (!variant.isHalf) standIn = variant;
    return [variant, getOrInsert(shaped.plans, variant, () => planRun(variant.dispatches, segment, shapes))];
  }

  async function runShare(shaped: Shaped, request: Request): Promise<View[]> {
    const { key, tuner } = shaped;
    const runIn = async (form: Form, given = request): Promise<Outcome> =>
      execute(context, memory, segment, await prepare(shaped, form, request.shapes), given);
    const chosen = host.form ?? formIn(tuning.choices[key]);
    const form = chosen ?? tuner.next ?? tuner.best;
    const exact = { ...form, isHalf: false };
    const { pipelines, hasFailed, isHalf } = variantIn(shaped, form, request.shapes);
    const start = performance.now();
    let { views, isOutOfRange: isWrong } = await runIn(pipelines ? form : chosen ? exact : tuner.best);
    const ms = performance.now() - start;

    const checks = halfChecks.get(key) ?? 0;
    if (isWrong) views = (await runIn(exact)).views;
    else if (isHalf && pipelines && !host.form && checks < HALF_CHECKS) {
      halfChecks.set(key, checks + 1);
      // A row on the edge of a filter could fall either way.
      const whole = { ...request, filters: [] };
      const found = request.filters.length > 0 ? (await runIn(form, whole)).views : views;
      views = (await runIn(exact, whole)).views;
      isWrong = views.some(({ data }, at) => relativeError(found[at]?.data ?? [], data) > MOST_HALF_ERROR);
    }

    if (!chosen && tuner.next && (pipelines || hasFailed)) tuner.record(hasFailed || isWrong ? Infinity : ms);
    if (chosen ? isWrong : !tuner.next) tuning.choose(key, chosen ? exact : tuner.best);
    return views;
  }

  return {
    warmUp: () => standIn.compiled,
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
        shaped.bytes ??= largestBuffer(planRun(standIn.dispatches, segment, shapes));
        // Variants place their maps a little differently, so this leaves room.
        const most = Math.min(BATCH_BYTES, context.maxBytes / 2);
        const together = Math.max(1, Math.floor((shares.batch * most) / shaped.bytes));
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
