// Chromium keeps the compiled code of what a worker imports this way, and not of what it imports statically.
import(/* @bundled */ './serve-steps').then(({ serveSteps }) => serveSteps([])).catch(reportError);
