import { cluster as group } from '@inferloom/node/gallery/index';
import { type Failed, printFailures, printLine, type Result } from '../../../../apps/cli/src/batch';
import { type InputFile, listInputs } from '../../../../apps/cli/src/inputs';
import { formatTable, summarise } from '../../../../apps/cli/src/table';
import { countPeople, plural } from '../../../../apps/cli/src/terminal';
import { isDoubtful } from '../gallery/flags';
import { thresholdFor } from '../gallery/thresholds';
import { type BoxedFace, findFaces, type PeopleFlags } from './find-faces';
import { loadCalibration, type MatchFlags } from './match';

type Placed = BoxedFace & { file: InputFile };

export async function cluster(paths: string[], flags: PeopleFlags & MatchFlags): Promise<void> {
  const options = { threshold: flags.threshold, calibration: await loadCalibration(flags.calibration) };
  const results: Result<{ faces: Placed[] }>[] = [];
  const place = (faces: BoxedFace[], file: InputFile): { faces: Placed[] } => ({
    faces: faces.map(({ box, embedding, space, quality }) => ({ file, box, embedding, space, quality })),
  });
  for await (const result of findFaces(await listInputs(paths, true), flags, place)) {
    results.push(result);
    // An embedder with no threshold fails at its first face, and not after the last.
    if ('faces' in result && result.faces[0]) thresholdFor(result.faces[0].space, 1, options);
  }
  const faces = results.flatMap((result) => ('faces' in result ? result.faces : []));
  const people = faces.filter((face) => !isDoubtful(face));
  const groups = group(people, options);
  const numbered = groups.flatMap((members, index) => members.map((face) => [face, index + 1] as const));

  if (flags.json) {
    const numbers = new Map(numbered);
    const describe = (face: Placed): object => ({ box: face.box, cluster: numbers.get(face) ?? null });
    for (const result of results) {
      await printLine('faces' in result ? { input: result.input, faces: result.faces.map(describe) } : result);
    }
    return;
  }
  const rows = numbered.map(
    ([{ file, box }, number]) =>
      new Map(Object.entries({ cluster: String(number), input: file.input, box: summarise(box) })),
  );
  if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
  const failures = results.filter((result): result is Failed => 'error' in result);
  printFailures(failures);
  const pictures = plural(results.length - failures.length, 'picture');
  console.log(`${plural(people.length, 'face')} of ${countPeople(groups.length)} in ${pictures}.`);
  if (people.length < faces.length) console.log(`Left out ${plural(faces.length - people.length, 'doubtful face')}.`);
}
