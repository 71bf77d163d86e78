import { InferloomError } from '../../../packages/core/src/errors';
import * as calls from './calls';

/** An allocation or a recursion that only the runtime stopped. With a smaller number it would have gone ahead. */
const UNBOUNDED = /allocation failed|invalid (typed )?array( buffer)? length|invalid string length|call stack/i;

function outcomeOf(thrown) {
  const isOurs = thrown instanceof InferloomError && thrown.code !== 'internal';
  if (isOurs && !UNBOUNDED.test(thrown.message)) return { error: { code: thrown.code, message: thrown.message } };
  return { fault: String((thrown?.cause ?? thrown)?.stack ?? thrown) };
}

process.on('message', async ({ name, args }) => {
  const call = async () => ({ value: await { ...calls }[name](...args) });
  const outcome = await call().catch(outcomeOf);
  // Memory that is never written is not resident, but a browser or a small machine would refuse it.
  const mb = Math.round(process.memoryUsage().arrayBuffers / 1e6);
  process.send(mb > Number(process.env.CAPPED_MB) ? { fault: `It allocated ${mb} MB.` } : outcome);
});
process.on('disconnect', () => process.exit());
process.send('ready');
