import * as api from 'inferloom/worker';
import { testSteps } from './steps.js';

api.serveSteps(testSteps(api));
