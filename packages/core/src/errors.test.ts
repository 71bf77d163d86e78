import { expect, test } from 'vitest';
import { failure, InferloomError, locate } from './errors';

const problem = {
  reason: 'It is wrong.',
  remedy: 'Mend it.',
  where: { file: 'p.yaml', line: 3, column: 5, key: 'a.b' },
};

test.each([
  [problem, 'p.yaml:3:5: a.b: It is wrong. Mend it.'],
  [{ ...problem, where: { step: 's', model: 'm' } }, 'step "s", model "m": It is wrong. Mend it.'],
  [
    { reason: 'Two.', remedy: '', problems: [problem, { ...problem, where: {} }] },
    'Two.\n  p.yaml:3:5: a.b: It is wrong. Mend it.\n  It is wrong. Mend it.',
  ],
])('error %# crosses JSON intact', (details, message) => {
  const copy = InferloomError.fromJSON(JSON.parse(JSON.stringify(new InferloomError('invalid-config', details))));
  expect(copy).toBeInstanceOf(Error);
  expect(copy).toMatchObject({ ...details, code: 'invalid-config', message });
});

test('locate keeps our code and the innermost place, and wraps anything else', () => {
  const inner = locate(failure('invalid-image', 'No.', 'Yes.'), { step: 'inner' }, 'internal', '');
  expect(locate(inner, { step: 'outer', model: 'm' }, 'internal', '')).toMatchObject({
    code: 'invalid-image',
    where: { step: 'inner', model: 'm' },
  });
  expect(locate(42, {}, 'step-failed', 'Retry.')).toMatchObject({
    code: 'step-failed',
    message: '42. Retry.',
    cause: 42,
  });
});
