import { type Failed, formatTable, plural, print, printFailures, printJsonLine } from '@inferloom/command';
import { type CalibrationReport, type LabelledFace, calibrate as measure } from '../gallery/calibrate';
import { checkSpace, PAIR_RATE } from '../gallery/thresholds';
import { countPeople, type FacesContext, type PeopleFlags } from './find-faces';
import { labelledFaces } from './labelled';
import { labelOf } from './open';

/** With fewer people than this, the thresholds are rough. */
const ENOUGH_PEOPLE = 150;

export async function calibrate(
  folder: string,
  flags: PeopleFlags & { gallery?: string },
  { shell, reachGallery }: FacesContext,
): Promise<void> {
  const gallery = flags.gallery === undefined ? undefined : await reachGallery(flags.gallery);
  const faces: LabelledFace[] = [];
  const failures: Failed[] = [];
  try {
    // An export of nobody is the gallery's header.
    const space = (await gallery?.export([]))?.space;
    for await (const result of labelledFaces(folder, flags, shell)) {
      if ('error' in result) {
        failures.push(result);
        continue;
      }
      checkSpace(result.face.space, space, 'The face');
      faces.push({ ...result.face, name: result.name });
    }
    printFailures(failures);
    const report = measure(faces);
    await (flags.json ? printJsonLine(report) : printReport(report));
    await gallery?.setCalibration(report);
    // Photos that failed do not make the calibration invalid.
    process.exitCode = 0;
  } finally {
    await gallery?.close();
  }
  if (flags.json) return;
  if (flags.gallery) print(`${labelOf(flags.gallery)} now uses this calibration.`);
  else print('To use it, add --gallery FILE, or save the output of --json for --calibration.');
}

function printReport({ space, people, photos, pairs, thresholds }: CalibrationReport): void {
  console.log(`Space ${space}: ${plural(photos, 'photo')} of ${countPeople(people)}, ${pairs} pairs of strangers.\n`);
  const rows = thresholds.map(
    ({ photos, threshold, recognised }) =>
      new Map([
        ['photos enrolled', String(photos)],
        ['threshold', threshold.toFixed(4)],
        ['true pairs that pass', recognised === null ? 'none to score' : `${(recognised * 100).toFixed(1)}%`],
        // With under about ten pairs of strangers above the threshold, it comes from the fitted curve.
        ['basis', pairs * Math.min(PAIR_RATE, 0.01 / photos) >= 10 ? 'measured' : 'extrapolated'],
      ]),
  );
  console.log(`${formatTable(rows)}\n\nEach threshold aims to name 1% of strangers or fewer.`);
  if (people < ENOUGH_PEOPLE) console.log(`With fewer than ${ENOUGH_PEOPLE} people, that is rough.`);
}
