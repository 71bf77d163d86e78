import { mesh } from '../mesh/step';
import { trackBoxes } from './track-boxes';

export const lazySteps = [mesh, trackBoxes];
