import { execFile, execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createPipeline } from 'inferloom';
import { expect, test } from 'vitest';
import { CLI, needs, PYTHON } from '../../../test/support/paths';
import { configOf, create, folder, write } from './support';

const NUMBERS = { inputs: { x: 'integer' }, outputs: { y: 'number' } };
const command = (...args) => promisify(execFile)(process.execPath, [CLI, ...args]);
const failureOf = (work) => work.then(expect.unreachable, (error) => error);

test("files start from the config's folder, the set-up runs once, and an exception has its file and line", async () => {
  write('app/lib/maths.py', 'import fractions\n\ndef invert(x):\n    return fractions.Fraction(1, x)\n');
  write('app/start.txt', '10');
  write('app/set up.py', '\ufeffimport maths\r\ncalls = int(open("start.txt").read())\r\n');
  const latin = '# coding: latin-1\ncalls += len("é")\nif x < 0:\n    raise SystemExit(3)\nif x != 7:\n';
  write('app/each.py', Buffer.from(`${latin}    y = calls + maths.invert(x)\n`, 'latin1'));
  const options = { setupFile: 'set up.py', setup: 'calls *= 2', file: 'each.py', paths: ['lib'], ...NUMBERS };
  const pipeline = await create(write('app/config.json', JSON.stringify(configOf(options))));

  expect(await pipeline.run({ x: 2 })).toEqual({ y: 21.5 });
  expect((await failureOf(pipeline.run({ x: 7 }))).reason).toBe('The code did not set "y".');
  const error = await failureOf(pipeline.run({ x: 0 }));
  expect(error).toMatchObject({ code: 'step-failed', where: { step: 'script' } });
  expect(error.reason).toMatch(/^Python failed at line 4 of .*maths\.py: ZeroDivisionError: /);
  expect(error.cause.stack).toMatch(/each\.py", line 6[\s\S]*maths\.py", line 4[\s\S]*fractions\.py/);
  expect((await failureOf(pipeline.run({ x: -1 }))).reason).toMatch(/line 4 of .*each\.py: SystemExit: 3/);
  expect(await pipeline.run({ x: 4 })).toEqual({ y: 25.25 });
});

test.for([
  [{ code: 'y = 1\ny = = 2' }, 'step-failed', 'line 2 of "code": SyntaxError', 'Correct'],
  [{ python: 'no-such-python' }, 'backend-unavailable', '"no-such-python" was not found', 'INFERLOOM_PYTHON'],
  [{ setup: '\nimport not_here' }, 'step-failed', 'line 2 of "setup": ModuleNotFoundError', '"paths"', 'slow'],
  [{ python: 'false' }, 'backend-unavailable', 'exited with the status 1', 'Python 3.8', 'slow'],
  [{ setup: 'while True: pass', setupTimeoutMs: 300 }, 'step-failed', 'over 300 ms', 'setupTimeoutMs', 'slow'],
  [{ setupFile: 'nowhere.py' }, 'file-error', 'nowhere.py does not exist', 'path', 'slow'],
  [{ setupFile: 'http://127.0.0.1/a.py' }, 'invalid-config', 'not a local file', 'never downloaded', 'slow'],
  [{ cwd: 'nowhere' }, 'file-error', 'nowhere', '"cwd"', 'slow'],
  [{ file: 'a.py' }, 'invalid-config', 'either "code" or "file"', 'one', 'slow'],
  [{ outputs: { y: 'tensr' } }, 'invalid-config', '"tensr"', 'Did you mean "tensor"', 'slow'],
])('%j fails at the start', async ([options, code, reason, remedy, ...needed], context) => {
  needs(context, ...needed);
  await expect(createPipeline(configOf({ code: 'y = x', ...NUMBERS, ...options }))).rejects.toMatchObject({
    code,
    reason: expect.stringContaining(reason),
    remedy: expect.stringContaining(remedy),
  });
});

test('an environment without NumPy runs plain values, and says what tensors need', async (context) => {
  needs(context, 'slow');
  const python = join(folder, 'bare');
  execFileSync(PYTHON, ['-m', 'venv', '--without-pip', python]);
  const plain = await create(configOf({ python, file: write('double.py', 'y = 2 * x'), ...NUMBERS }));
  expect(await plain.run({ x: 2 })).toEqual({ y: 4 });
  const error = await failureOf(createPipeline(configOf({ python, code: 'y = 1', outputs: { y: 'tensor' } })));
  expect(error.code).toBe('backend-unavailable');
  expect(error.remedy).toContain(`${python}/bin/python -m pip install numpy`);
});

test('what Python or C prints goes to stderr, and stdin is empty', async (context) => {
  needs(context, 'slow');
  const code = [
    'import ctypes, os, sys',
    'print("from Python \\ud800", "x" * 200_000)',
    'ctypes.CDLL(None).puts(b"from C")',
    'os.system("echo from a shell")',
    'y = image.shape[1] + len(sys.stdin.read())',
  ].join('\n');
  const config = configOf({ code, inputs: { image: 'image' }, outputs: { y: 'integer' } });
  const image = write('dot.png', await (await import('sharp')).default(GREY).png().toBuffer());
  const { stdout, stderr } = await command('run', write('prints.json', JSON.stringify(config)), image, '--json');
  expect(JSON.parse(stdout).outputs).toEqual({ y: 3 });
  expect(stderr).toMatch(/from Python[\s\S]*from C\nfrom a shell/);
});
const GREY = { create: { width: 3, height: 2, channels: 3, background: 'grey' } };

test('check runs no Python, and knows the variables', async (context) => {
  needs(context, 'slow');
  const mark = join(folder, 'ran');
  const options = { setup: `open(${JSON.stringify(mark)}, "w")`, code: 'y = x', ...NUMBERS };
  expect((await command('check', write('good.json', JSON.stringify(configOf(options))))).stdout).toContain('is valid');
  const miswired = { ...configOf(options), inputs: { x: 'string' }, outputs: { y: 'script.z' } };
  const { stderr } = await failureOf(command('check', write('bad.json', JSON.stringify(miswired))));
  expect(stderr).toContain('python.run takes a number here');
  expect(stderr).toContain('"z"');
  expect(existsSync(mark)).toBe(false);
});
