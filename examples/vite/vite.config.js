// inferloom needs no settings. These serve the app under a sub-path, and with the headers that allow threads.
export default {
  base: '/app/',
  server: { headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' } },
};
