import type { Pack } from '@inferloom/runtime/service/pack';
import type { PythonStep, StartPython } from './step';

/** A platform with no processes passes no `startPython`, and the step must then run on a server. */
export const pythonPack = (startPython?: StartPython): Pack<PythonStep> => ({
  lazySteps: {
    prefixes: ['python.'],
    load: async (base) => [(await import('./step')).pythonStep(base === undefined ? undefined : { base, startPython })],
  },
});
