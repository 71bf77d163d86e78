// Preloaded. Ends the process when its resident memory passes the cap: a heap limit does not count ArrayBuffers or
// native memory. It watches from a thread of its own, since the main one may never yield.
const { isMainThread, Worker } = require('node:worker_threads');

function watch() {
  const capMb = Number(process.env.CAPPED_MB);
  setInterval(() => {
    const mb = Math.round(process.memoryUsage.rss() / 1e6);
    if (mb <= capMb) return;
    require('node:fs').writeSync(2, `Resident memory reached ${mb} MB, over the cap of ${capMb} MB.\n`);
    process.kill(process.pid, 'SIGKILL');
  }, 10);
}

if (isMainThread) new Worker(`(${watch})()`, { eval: true, execArgv: [] }).unref();
