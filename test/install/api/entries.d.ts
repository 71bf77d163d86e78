// All entry points of the package in one module, so that the report declares each type once.
export * as draw from '../../../dist/types/draw.js';
export * as faces from '../../../dist/types/faces.js';
export * as galleryInNode from '../../../dist/types/gallery-node.js';
export * as galleryInPage from '../../../dist/types/gallery-web.js';
export * as inNode from '../../../dist/types/node.js';
export * as react from '../../../dist/types/react.js';
export * as search from '../../../dist/types/search.js';
export * as server from '../../../dist/types/server.js';
export * as serverNode from '../../../dist/types/server-node.js';
export * as text from '../../../dist/types/text.js';
export * as trainInNode from '../../../dist/types/train-node.js';
export * as trainInPage from '../../../dist/types/train-web.js';
export * as videoInNode from '../../../dist/types/video-node.js';
export * as videoInPage from '../../../dist/types/video-web.js';
export * as vision from '../../../dist/types/vision.js';
export * as inPage from '../../../dist/types/web.js';
export * as worker from '../../../dist/types/worker.js';
