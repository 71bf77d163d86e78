export * from '@inferloom/runtime/public-worker';
export { serveSteps } from './serve-steps';
