import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readBinarySerde, writeBinarySerde } from '../../../packages/formats/src/dl4j/binary-serde';
import { TRANSLATORS } from '../../../packages/formats/src/dl4j/layers/all';
import { parseDocument } from '../../../packages/formats/src/samediff/document';
import { OPERATORS } from '../../../packages/formats/src/samediff/read';
import { Zip } from '../../../packages/formats/src/zip';
import { lacking, needs } from '../../support/paths';
import { expectAsRecorded } from './compare';
import { casesIn, record } from './oracle';

const folders = lacking('java', 'slow')
  ? []
  : await Promise.all([
      record('Layers'),
      record('OldNetworks', '0.9.1'),
      record('SameDiffs'),
      record('BetaNetworks', 'beta7'),
    ]);

const cases = (await Promise.all(folders.map(casesIn))).flat();

for (const recorded of cases) {
  test(`as DL4J: ${recorded.name}`, () => expectAsRecorded(recorded));
}

test('every class that is translated has a case', async (context) => {
  needs(context, 'java', 'slow');
  const zips = cases.filter(({ path }) => path.endsWith('.zip')).map(({ path }) => new Zip(readFileSync(path)));
  const json = Buffer.concat(zips.map((zip) => zip.read('configuration.json'))).toString();
  // The builders of these four make their base classes.
  const aliases = ['Convolution1D', 'Convolution2D', 'Pooling1D', 'Pooling2D'];
  expect([...TRANSLATORS.keys()].filter((type) => !json.includes(`.${type}"`))).toEqual(aliases);
});

test('every SameDiff operator that is translated has a case', (context) => {
  needs(context, 'java', 'slow');
  const graphs = cases.filter(({ path }) => path.endsWith('.fb')).map(({ path }) => parseDocument(readFileSync(path)));
  const used = new Set(graphs.flatMap(({ operations }) => operations.map(({ op }) => op)));
  expect([...OPERATORS.keys()].filter((op) => !used.has(op))).toEqual([]);
});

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
