import { openGallery } from 'inferloom/gallery';
import { App } from './app';
import { onBackendChange } from './backend';
import { byId } from './dom';
import { pickFiles } from './file-picker';
import { onSelectFace } from './overlay';
import { showPeople } from './people';
import { onPlaceChange } from './placement';
import { showProblem } from './problem';

async function start(): Promise<void> {
  const gallery = await openGallery('people');
  const app = new App(gallery);
  showPeople(gallery);
  pickFiles((file) => app.showFile(file));
  onSelectFace((marker) => app.name(marker));
  onBackendChange(() => app.load());
  onPlaceChange(() => app.load());
  byId('camera').addEventListener('click', () => app.toggleCamera());

  // The models download while the browser asks about the camera.
  app.load();
  app.toggleCamera();
}

start().catch((error) => showProblem('The gallery did not open', error, () => location.reload()));
