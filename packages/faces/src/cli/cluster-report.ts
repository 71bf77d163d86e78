import type { Failed, Result } from '@inferloom/command';
import { formatTable, plural, printFailures, printJsonLine } from '@inferloom/command';
import { describeBox } from '@inferloom/vision/cli/box';
import type { Box } from '@inferloom/vision/pixels/image';
import { countPeople } from './find-faces';

export type ClusteredPhoto = Result<{ faces: { box: Box; cluster: number | null }[] }>;

export async function printClusters(results: ClusteredPhoto[], json?: boolean): Promise<void> {
  if (json) {
    for (const result of results) await printJsonLine(result);
    return;
  }
  const faces = results.flatMap(({ input, ...rest }) =>
    'faces' in rest ? rest.faces.map((face) => ({ input, ...face })) : [],
  );
  const people = faces.filter(({ cluster }) => cluster !== null).sort((a, b) => Number(a.cluster) - Number(b.cluster));
  const rows = people.map(
    ({ cluster, input, box }) => new Map(Object.entries({ cluster: String(cluster), input, box: describeBox(box) })),
  );
  if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
  const failures = results.filter((result): result is Failed => 'error' in result);
  printFailures(failures);
  const pictures = plural(results.length - failures.length, 'picture');
  const clusters = new Set(people.map(({ cluster }) => cluster)).size;
  console.log(`${plural(people.length, 'face')} of ${countPeople(clusters)} in ${pictures}.`);
  if (people.length < faces.length) console.log(`Left out ${plural(faces.length - people.length, 'doubtful face')}.`);
}
