import {
  type CalibrationReport,
  type LabelledFace,
  calibrate as measure,
  openGallery,
} from '@inferloom/node/gallery/index';
import { type Failed, printFailures, printLine } from '../../../../apps/cli/src/batch';
import { formatTable } from '../../../../apps/cli/src/table';
import { countPeople, plural, printable } from '../../../../apps/cli/src/terminal';
import { checkSpace, PAIR_RATE } from '../gallery/thresholds';
import type { PeopleFlags } from './find-faces';
import { labelledFaces } from './labelled';

const STEADY = 150;

export async function calibrate(folder: string, flags: PeopleFlags & { gallery?: string }): Promise<void> {
  const gallery = flags.gallery === undefined ? undefined : await openGallery(flags.gallery);
  const faces: LabelledFace[] = [];
  const failures: Failed[] = [];
  try {
    for await (const result of labelledFaces(folder, flags)) {
      if ('error' in result) {
        failures.push(result);
        continue;
      }
      checkSpace(result.face.space, gallery?.space, 'The face');
      faces.push({ ...result.face, name: result.name });
    }
    printFailures(failures);
    const report = measure(faces);
    await (flags.json ? printLine(report) : printReport(report));
    await gallery?.setCalibration(report);
    // The result stands without the photos that were left out.
    process.exitCode = 0;
  } finally {
    await gallery?.close();
  }
  if (flags.json) return;
  console.log(
    gallery
      ? printable(`${flags.gallery} now uses this calibration.`)
      : 'To use it, add --gallery FILE, or save the output of --json for --calibration.',
  );
}

function printReport({ space, people, photos, pairs, thresholds }: CalibrationReport): void {
  console.log(`Space ${space}: ${plural(photos, 'photo')} of ${countPeople(people)}, ${pairs} pairs of strangers.\n`);
  const rows = thresholds.map(
    ({ photos, threshold, recognised }) =>
      new Map([
        ['photos enrolled', String(photos)],
        ['threshold', threshold.toFixed(4)],
        ['true pairs that pass', recognised === null ? 'none to score' : `${(recognised * 100).toFixed(1)}%`],
        // Under about ten such pairs, the curve is carried past what was seen.
        ['basis', pairs * Math.min(PAIR_RATE, 0.01 / photos) >= 10 ? 'measured' : 'extrapolated'],
      ]),
  );
  console.log(`${formatTable(rows)}\n\nEach threshold aims to name 1% of strangers or fewer.`);
  if (people < STEADY) console.log(`With fewer than ${STEADY} people, that is rough.`);
}
