// `inferloom/server/node`.
export { runtime } from './runtime';
