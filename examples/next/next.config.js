// inferloom needs no settings. These serve the app under a sub-path, and with the headers that allow threads.
const isolation = [
  { key: 'Cross-Origin-Opener-Policy', value: 'same-origin' },
  { key: 'Cross-Origin-Embedder-Policy', value: 'require-corp' },
];

export default {
  basePath: '/app',
  headers: () => [{ source: '/:path*', headers: isolation }],
};
