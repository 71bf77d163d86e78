import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readBinarySerde, writeBinarySerde } from '../../packages/formats/src/dl4j/binary-serde';
import { lacking, needs } from '../support/paths';
import { expectAsRecorded } from './compare';
import { casesIn, record } from './oracle';

const folders = lacking('java', 'slow') ? [] : await Promise.all([record('Layers'), record('OldNetworks', '0.9.1')]);

for (const recorded of (await Promise.all(folders.map(casesIn))).flat()) {
  test(`as DL4J: ${recorded.name}`, () => expectAsRecorded(recorded));
}

test("arrays are read and written as ND4J's BinarySerde has them", (context) => {
  needs(context, 'java', 'slow');
  const names = readdirSync(folders[0]).filter((name) => name.endsWith('.nd4j'));
  expect(names).toHaveLength(27);
  for (const name of names) {
    const bytes = readFileSync(join(folders[0], name));
    const tensor = readBinarySerde(bytes, name);
    const numbers = name.startsWith('BOOL') ? [0, 1, 1, 1, 1, 1] : [0, 1, 2, 3, 4, 5];
    expect([tensor.shape, Array.from(tensor.data, Number)], name).toEqual(
      name === 'scalar.nd4j' ? [[], [7]] : [[2, 3], numbers],
    );
    if (!/HALF|BFLOAT| f\./.test(name)) expect(Buffer.from(writeBinarySerde(tensor)), name).toEqual(bytes);
  }
});
