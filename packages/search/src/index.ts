export { similarity } from './similarity';
export { type Neighbour, type SearchOptions, VectorIndex } from './vector-index';
