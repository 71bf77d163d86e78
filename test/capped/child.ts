import { InferloomError } from '../../packages/core/src/errors';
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
  process.send(await call().catch(outcomeOf));
});
process.on('disconnect', () => process.exit());
process.send('ready');
