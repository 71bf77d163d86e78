import { cpSync } from 'node:fs';

export default {
  // The default for development uses eval, which a strict CSP forbids.
  devtool: 'source-map',
  // The engines are large, and a page fetches only the one that it needs.
  performance: false,
  plugins: [(compiler) => compiler.hooks.afterEmit.tap('public', () => cpSync('public', 'dist', { recursive: true }))],
  devServer: {
    host: '127.0.0.1',
    static: { publicPath: '/app/' },
    devMiddleware: { publicPath: '/app/' },
    client: { webSocketURL: 'auto://0.0.0.0:0/ws' },
    // For threads. Everything works without them.
    headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
  },
};
