import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { freePort, untilAnswering } from '../ports';

const CAPABILITIES = {
  timeouts: { script: 600_000 },
  'webkitgtk:browserOptions': {
    args: ['--automation', '--enable-write-console-messages-to-stdout=true', '--autoplay-policy=allow'],
  },
};
const SETTINGS = {
  // Safari has it in an isolated page. The GTK port never does, unless it is asked.
  JSC_useSharedArrayBuffer: '1',
  NO_AT_BRIDGE: '1',
  GSETTINGS_BACKEND: 'memory',
};

/** Starts WebKitGTK on a display of its own, and gives a function that sends it a WebDriver command. */
export async function startWebKit(onPrinted: (line: string) => void) {
  const [home, port] = [mkdtempSync(join(tmpdir(), 'inferloom-webkit-')), await freePort()];
  const display = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] });
  const [number] = await once(createInterface(display.stdout), 'line');
  const driver = spawn('WebKitWebDriver', [`--port=${port}`], {
    env: { PATH: process.env.PATH, HOME: home, DISPLAY: `:${number}`, ...SETTINGS },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  createInterface(driver.stdout).on('line', onPrinted);

  function stop() {
    process.off('exit', stop);
    display.kill();
    // The browser and its processes are in the driver's group.
    process.kill(-driver.pid, 'SIGKILL');
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
  process.on('exit', stop);

  async function send(path: string, body?: object, method = body ? 'POST' : 'GET') {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKitWebDriver, ${path}: ${value.error}. ${value.message}`);
    return value;
  }

  await untilAnswering(`http://127.0.0.1:${port}/status`, driver);
  const { sessionId } = await send('/session', { capabilities: { alwaysMatch: CAPABILITIES } });
  const command = (path: string, body?: object, method?: string) => send(`/session/${sessionId}${path}`, body, method);
  return { command, stop };
}
