// The `Client` class of `konduit` on PyPI cannot read all that Konduit's own server sends, so it gets forms of its own.

import type { Context } from 'hono';
import type { FirstGeneration } from '../../types';
import { tensorNames } from './result';

type Step = { inputNames?: string[]; outputNames?: string[] };

/** It is recognised by the default `Accept` and `User-Agent` of the `requests` library. */
export const isPythonClient = ({ req }: Context): boolean =>
  req.header('accept') === '*/*' && Boolean(req.header('user-agent')?.startsWith('python-requests/'));

/**
 * It joins the names of all the steps. With two or more outputs it reads only a form, and never JSON. It sends a bare
 * array as "default", and only if that is among the inputs.
 */
export function stepsForPythonClient(config: FirstGeneration): Step[] {
  const { inputNames, inputColumns, outputFormat, running } = config;
  const steps = running.steps as Step[];
  const aliases = inputNames.length === 1 ? ['default', ...inputColumns.map(({ name }) => name)] : [];
  const outputs = tensorNames(config).slice(0, outputFormat === 'JSON' ? 1 : undefined);
  return steps.map((step, index) => ({
    ...step,
    inputNames: index === 0 ? [...new Set([...inputNames, ...aliases])] : [],
    outputNames: index === steps.length - 1 ? outputs : [],
  }));
}
