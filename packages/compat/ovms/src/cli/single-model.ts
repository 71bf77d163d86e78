// OVMS's single-model mode.

import { readdir } from 'node:fs/promises';
import { failure, reasonOf } from '@inferloom/core';
import { throwFileError } from '@inferloom/store/node/file-error';
import type { Unavailable } from '../types';
import { MODEL_FLAGS } from './flags';

export type SingleModelFlags = Partial<Record<keyof typeof MODEL_FLAGS, string | boolean>>;

const KEYS: Record<string, string> = { model_name: 'name', model_path: 'base_path' };

/** The config that is equivalent to the flags. */
export async function singleModel(flags: SingleModelFlags): Promise<object> {
  const { model_name: name, model_path: path } = flags;
  if (typeof name !== 'string' || typeof path !== 'string') {
    const remedy = 'Give --config_path, or both --model_name and --model_path.';
    throw failure('invalid-options', 'There is nothing to serve.', remedy);
  }
  if (/^(s3|gs|az|azfs):\/\//i.test(path))
    throw failure('invalid-options', 'Cloud storage is not read.', 'Copy or mount the folder, and give its path.');
  await readdir(path).catch(throwFileError(path));
  const given = Object.entries(flags).filter(([flag]) => Object.hasOwn(MODEL_FLAGS, flag));
  const config = Object.fromEntries(given.map(([flag, value]) => [KEYS[flag] ?? flag, parsed(flag, value)]));
  return { model_config_list: [{ config }] };
}

function parsed(flag: string, given: string | boolean): unknown {
  if (typeof given === 'boolean' || flag in KEYS) return given;
  if (/^\d+$/.test(given)) return Number(given);
  if (!given.trimStart().startsWith('{')) return given;
  try {
    return JSON.parse(given);
  } catch (thrown) {
    const remedy = "Put it in single quotes, so that the shell keeps JSON's double ones.";
    throw failure('invalid-options', `--${flag} is not JSON: ${reasonOf(thrown)}`, remedy);
  }
}

/** The flag that set a key of that config, for error messages. */
export function flagOf(path: string): string {
  const [key, ...within] = path.split('.').slice(3);
  const flag = Object.keys(KEYS).find((each) => KEYS[each] === key) ?? key ?? 'model_path';
  return [`--${flag}`, ...within].join('.');
}

/** The server waits for a folder that has no version yet. Any other error that leaves nothing to serve is fatal. */
export function checkStart(faults: readonly Unavailable[], served: number): void {
  const fault = faults.find(({ error }) => error.code !== 'file-error');
  if (served === 0 && fault) throw fault.error;
}
