import { failure } from '@inferloom/core';
import { MAX_STEPS } from '@inferloom/core/plan/planner';
import { WIRE_TYPE } from '@inferloom/core/values/wire';
import { badRequest, json, NATIVE, readBody, readJson, routesOf, type ServerContext } from '@inferloom/serving';
import { Hono } from 'hono';
import * as z from 'zod/mini';
import { accept } from './compare';

const names = z.array(z.string().check(z.maxLength(1000))).check(z.maxLength(MAX_STEPS));
const partSchema = z.object({
  step: z.string().check(z.maxLength(1000)),
  work: z.unknown(),
  models: names,
  reads: z.optional(names),
  hashes: z.array(names),
  readings: z.optional(z.array(z.unknown())),
});
const offerSchema = z.object({
  pipeline: z.optional(z.string()),
  parts: z.array(partSchema).check(z.maxLength(MAX_STEPS)),
});

/** A page first agrees its offloaded parts with the server, and then posts their items. Nothing is kept between the two. */
export function offloadRoutes(server: ServerContext): Hono {
  const { registry, limits } = server;
  const route = routesOf(server, { ...NATIVE, name: 'offload' });

  const agree = route('agree', async (c, request) => {
    const offer = offerSchema.safeParse(readJson(await readBody(c, request), limits)).data;
    if (!offer) throw badRequest('The body is not a list of parts.', 'Use the same version of inferloom in the page.');
    return json({ parts: offer.parts.map((part) => accept(part, offer.pipeline, registry.list())) });
  });

  const run = route('run', async (c, request) => {
    const id = c.req.param('id') as string;
    const pipeline = registry.list().find(({ description }) => description.parts.some((part) => part.id === id));
    const remedy = 'Give the page and the server the same config.';
    if (!pipeline) throw failure('server-mismatch', 'The server no longer has this step.', remedy);
    request.select(pipeline).queue.checkCapacity();
    const body = await readBody(c, request);
    const reply = await request.call((worker) => worker.call('runPart', { id, body }));
    return { body: reply, headers: { 'content-type': WIRE_TYPE } };
  });

  return new Hono().post('/offload', agree).post('/offload/:id', run);
}
