import { parseConfig } from '../../../core/src/config/parse';
import { tensorSteps } from '../../../tensors/src';
import { ovmsSteps } from '../src/steps';
import { translateOvms } from '../src/translate';

export const STEPS = [...tensorSteps, ...ovmsSteps];

export const portsOf = (inputs, outputs) => {
  const ports = (shapes) => Object.entries(shapes).map(([name, shape]) => ({ name, type: 'float32', shape }));
  return { inputs: ports(inputs), outputs: ports(outputs) };
};

/** Translates a config whose files are in memory: a model is its ports, and any other file is its text. */
export function translate(config, files, options = {}) {
  const host = {
    async list(folder) {
      const inside = Object.keys(files).filter((path) => path.startsWith(`${folder}/`));
      return inside.length > 0
        ? [...new Set(inside.map((path) => path.slice(folder.length + 1).split('/')[0]))]
        : undefined;
    },
    read: async (path) => new TextEncoder().encode(files[path]),
    ports: async ({ source }) => files[source],
    steps: async () => STEPS,
  };
  return translateOvms(parseConfig(JSON.stringify(config, null, 2), 'config.json'), host, options);
}
