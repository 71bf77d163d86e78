import { Hono } from 'hono';
import type { Desk } from '../desk';

/** KServe's Open Inference Protocol, over REST. */
export function kserveRoutes(desk: Desk): Hono {
  return new Hono()
    .get('/v2/health/live', (c) => c.json({ live: true }))
    .get('/v2/health/ready', (c) => c.json({ ready: desk.isReady }, desk.isReady ? 200 : 503));
}
