import { type Failed, plural, print, printFailures, printJsonLine, type Result } from '@inferloom/command';
import { failure, InferloomError } from '@inferloom/core';
import { Gallery } from '../gallery/gallery';
import { countPeople, type FacesContext, type PeopleFlags } from './find-faces';
import { type Labelled, labelledFaces } from './labelled';
import { outliersLast } from './outliers';

/** A write may replace a whole JSON file, so photos are stored this often and not one by one. */
const SAVE_EVERY_MS = 10_000;

export async function enrol(
  folder: string,
  flags: PeopleFlags & { gallery: string; force?: boolean },
  { shell, reachGallery }: FacesContext,
): Promise<void> {
  const gallery = await reachGallery(flags.gallery);
  const names: string[] = [];
  const failures: Failed[] = [];
  const unsaved: Result<Labelled>[] = [];
  // The first photo is stored at once, to fail early on a gallery made with another embedder.
  let saveAt = 0;

  const store = async (result: Result<Labelled>): Promise<Result<Labelled>> => {
    try {
      if ('face' in result) await gallery.enrol(result.name, result.face, { force: flags.force });
      return result;
    } catch (error) {
      // Any other error concerns the gallery, and would recur for every photo.
      if (!(error instanceof InferloomError && error.code === 'face-taken')) throw error;
      process.exitCode = 1;
      const remedy = "Check both people's photos. If they are two people, add --force.";
      return { input: result.input, error: failure(error.code, error.reason, remedy) };
    }
  };

  const save = async (): Promise<void> => {
    const results = await Promise.all(unsaved.splice(0).map(store));
    saveAt = performance.now() + SAVE_EVERY_MS;
    for (const result of results) {
      if ('face' in result) names.push(result.name);
      else failures.push(result);
      if (!flags.json) continue;
      await printJsonLine('face' in result ? { input: result.input, name: result.name, box: result.face.box } : result);
    }
  };

  try {
    for await (const result of outliersLast(labelledFaces(folder, flags, shell))) {
      unsaved.push(result);
      if ('face' in result && performance.now() >= saveAt) await save();
    }
    await save();
  } finally {
    await gallery.close();
  }
  if (flags.json) return;
  printFailures(failures);
  const refused = failures.length > 0 ? `, and refused ${failures.length}` : '';
  console.log(`Enrolled ${plural(names.length, 'photo')} of ${countPeople(new Set(names).size)}${refused}.`);
  // A database's people are not loaded, and its URL may hold a password.
  if (gallery instanceof Gallery) print(`${flags.gallery} holds ${countPeople(gallery.people().length)}.`);
}
