import type { Failed, InputFile, Result, Shell } from '@inferloom/command';
import { formatTable, listInputs, plural, printFailures, printJsonLine } from '@inferloom/command';
import { describeBox } from '@inferloom/vision/cli/box';
import { cluster as group } from '../cluster/cluster';
import { isDoubtful } from '../gallery/flags';
import { thresholdFor } from '../gallery/thresholds';
import type { BoxedFace } from '../subject';
import { countPeople, findFaces, type PeopleFlags } from './find-faces';
import { loadCalibration, type MatchFlags } from './match';

type FaceInFile = BoxedFace & { file: InputFile };

export async function cluster(paths: string[], flags: PeopleFlags & MatchFlags, shell: Shell): Promise<void> {
  const options = { threshold: flags.threshold, calibration: await loadCalibration(flags.calibration) };
  const results: Result<{ faces: FaceInFile[] }>[] = [];
  const withFile = (faces: BoxedFace[], file: InputFile): { faces: FaceInFile[] } => ({
    faces: faces.map(({ box, embedding, space, quality }) => ({ file, box, embedding, space, quality })),
  });
  for await (const result of findFaces(await listInputs(paths, true), flags, shell, withFile)) {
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
    const describe = (face: FaceInFile): object => ({ box: face.box, cluster: numbers.get(face) ?? null });
    for (const result of results) {
      await printJsonLine('faces' in result ? { input: result.input, faces: result.faces.map(describe) } : result);
    }
    return;
  }
  const rows = numbered.map(
    ([{ file, box }, number]) =>
      new Map(Object.entries({ cluster: String(number), input: file.input, box: describeBox(box) })),
  );
  if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
  const failures = results.filter((result): result is Failed => 'error' in result);
  printFailures(failures);
  const pictures = plural(results.length - failures.length, 'picture');
  console.log(`${plural(people.length, 'face')} of ${countPeople(groups.length)} in ${pictures}.`);
  if (people.length < faces.length) console.log(`Left out ${plural(faces.length - people.length, 'doubtful face')}.`);
}
