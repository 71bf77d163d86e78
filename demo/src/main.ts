import { openGallery } from 'inferloom/gallery';
import { App } from './app';
import { onBackendChange } from './backend';
import { byId } from './dom';
import { pickFiles } from './file-picker';
import { History } from './history';
import { onLivenessChange } from './liveness';
import { hasNamesakes, mergeNamesakes } from './names';
import { askName } from './naming';
import { tellFailure } from './news';
import { onSelectFace } from './overlay';
import { showPeople } from './people';
import { onPlaceChange } from './placement';
import { onPlayerChange } from './player';
import { showProblem } from './problem';
import { ignoreRepeats } from './repeats';

async function start(): Promise<void> {
  const gallery = await openGallery('people');
  const [app, history] = [new App(gallery), new History(gallery)];
  ignoreRepeats();
  showPeople(history);
  pickFiles((file) => app.showFile(file));
  onSelectFace((face, returnTo) => app.source && askName(history, app.source, face, returnTo));
  onPlayerChange(() => app.watch());
  for (const onChange of [onBackendChange, onPlaceChange, onLivenessChange]) onChange(() => app.load());
  byId('camera').addEventListener('click', () => app.toggleCamera());

  // The models download while the browser asks about the camera.
  app.load();
  app.toggleCamera();

  // They may be two people after all, so this can be undone.
  if (hasNamesakes(gallery))
    await history.record({ label: 'merging names', make: () => mergeNamesakes(gallery) }).catch(tellFailure);
}

start().catch((error) => showProblem('The list of people did not open', error, { retry: () => location.reload() }));
