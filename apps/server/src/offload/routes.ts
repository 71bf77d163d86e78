import { failure } from '@inferloom/core';
import { MAX_STEPS } from '@inferloom/core/plan/planner';
import { WIRE_TYPE } from '@inferloom/core/values/wire';
import { Hono } from 'hono';
import * as z from 'zod/mini';
import type { Desk } from '@inferloom/serving/server-context';
import { readBody, readJson } from '@inferloom/serving/http/body';
import { json, NATIVE, routesOf } from '@inferloom/serving/http/route';
import { accept } from './compare';

const names = z.array(z.string().check(z.maxLength(1000))).check(z.maxLength(MAX_STEPS));
const offerSchema = z.object({
  pipeline: z.optional(z.string()),
  parts: z
    .array(
      z.object({
        step: z.string().check(z.maxLength(1000)),
        work: z.unknown(),
        models: names,
        reads: z.optional(names),
        hashes: z.array(names),
        readings: z.optional(z.array(z.unknown())),
      }),
    )
    .check(z.maxLength(MAX_STEPS)),
});

/** A page first agrees its offloaded parts with the server, and then posts their items. Nothing is kept between the two. */
export function offloadRoutes(desk: Desk): Hono {
  const { registry, limits } = desk;
  const route = routesOf(desk, { ...NATIVE, name: 'offload' });

  const agree = route('agree', async (c, exchange) => {
    const offer = offerSchema.safeParse(readJson(await readBody(c.req.raw, exchange), limits)).data;
    if (!offer)
      throw failure(
        'invalid-input',
        'The body is not a list of parts.',
        'Use the same version of inferloom in the page.',
      );
    return json({ parts: offer.parts.map((part) => accept(part, offer.pipeline, registry.list())) });
  });

  const run = route('run', async (c, exchange) => {
    const id = c.req.param('id') as string;
    const served = registry.list().find(({ description }) => description.parts.some((part) => part.id === id));
    if (!served)
      throw failure(
        'server-mismatch',
        'The server no longer has this step.',
        'Give the page and the server the same config.',
      );
    exchange.aim(served).pool.checkRoom();
    const body = await readBody(c.req.raw, exchange);
    return { body: await exchange.call<'part'>({ kind: 'part', id, body }), headers: { 'content-type': WIRE_TYPE } };
  });

  return new Hono().post('/offload', agree).post('/offload/:id', run);
}
