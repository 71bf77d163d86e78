// The switch for where the embedder runs, and what the page says about that.
import type { Pipeline, RunOn } from 'inferloom';
import { byId, setText } from './dom';
import { markRemote } from './graph';

const choices = byId('places');
let hasServer = true;

export const chosenPlace = () => choices.querySelector<HTMLInputElement>(':checked')?.value as RunOn;

export function onPlaceChange(listener: () => void): void {
  choices.addEventListener('change', listener);
}

export function offerServer(isNamed: boolean): void {
  hasServer = isNamed;
  for (const input of choices.querySelectorAll('input')) input.disabled = !isNamed && input.value !== 'local';
}

/** The promise follows the choice, since a step that runs here now may go back to the server at any time. */
export function showPlacement(pipeline: Pick<Pipeline, 'placements'> | undefined): void {
  const maySend = chosenPlace() !== 'local';
  setText(byId('promise-text'), maySend ? 'Face crops may go to the server' : 'Pictures stay on this device');
  byId('promise').classList.toggle('sending', maySend);

  const placement = maySend ? pipeline?.placements[0] : undefined;
  const isRemote = placement?.on === 'server';
  const unplaced = hasServer ? 'Nothing is sent.' : 'This site has no server.';
  const reason = placement ? `${placement.reason} ${isRemote ? 'Only aligned crops are sent.' : ''}` : unplaced;
  const isUndecided = maySend && !pipeline;
  setText(byId('place'), isUndecided ? '' : `Embedding on ${isRemote ? 'the server' : 'this device'}.`);
  setText(byId('place-reason'), isUndecided ? 'The embedder has not been placed.' : reason);
  markRemote(isRemote ? placement.step : undefined);
}
