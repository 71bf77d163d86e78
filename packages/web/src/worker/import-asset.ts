import { reasonOf } from '@inferloom/core/errors';

/** Imports a script by its URL, hidden from bundlers, which would fold every engine into the worker. */
export function importAsset<Exports>(script: URL): Promise<Exports> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ script.href).catch((cause) => {
    // WebKit does not say which script it was.
    throw reasonOf(cause).includes(script.href) ? cause : new Error(`${script.href}: ${reasonOf(cause)}`, { cause });
  });
}
