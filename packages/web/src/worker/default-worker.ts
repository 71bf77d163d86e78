import { serveSteps } from './index';

serveSteps([]);
