import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createPipeline } from 'inferloom';
import { afterAll, beforeEach, expect, onTestFinished } from 'vitest';
import { needs, PYTHON } from '../../../test/support/paths';

export const folder = mkdtempSync(join(tmpdir(), 'inferloom-python-'));
afterAll(() => rmSync(folder, { recursive: true }));
beforeEach((context) => needs(context, 'python'));

export function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const mapNames = (types, change) =>
  Object.fromEntries(Object.keys(types).map((key) => [key.replace('?', ''), change(key.replace('?', ''))]));

/** A pipeline of one Python step, whose variables are its inputs and outputs. */
export const configOf = ({ inputs = {}, outputs, ...rest }, node = {}) => ({
  inputs: Object.fromEntries(
    Object.entries(inputs).map(([name, type]) => [name, type.replace('integer', 'number').replace('bytes', 'json')]),
  ),
  steps: {
    script: {
      use: 'python.run',
      with: { python: PYTHON, inputs, outputs, ...rest },
      in: mapNames(inputs, (name) => name),
      ...node,
    },
  },
  outputs: mapNames(outputs, (name) => `script.${name}`),
});

export async function create(config, options = {}) {
  const pipeline = await createPipeline(config, options);
  onTestFinished(() => pipeline.dispose());
  return pipeline;
}

/** Whether a process runs. One that has ended, and that its parent has yet to collect, does not. */
export function isAlive(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch (thrown) {
    if (thrown.status !== 1) throw thrown;
    return false;
  }
}

export const expectEnded = (pids) => expect.poll(() => pids.filter(isAlive), { timeout: 20_000 }).toEqual([]);
