import { expect, test } from 'vitest';
import { shell } from './shell';

test("a model's name in place of a pipeline is told where it goes", () =>
  expect(shell.configOf('hf:owner/repo')).rejects.toMatchObject({
    code: 'invalid-options',
    remedy: expect.stringContaining('--model classifier=hf:owner/repo'),
  }));
