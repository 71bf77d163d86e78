// Playwright drives only its own build of WebKit. This gives the stock one as much of its API as these tests use.
import { EventEmitter } from 'node:events';
import { test } from '@playwright/test';
import { clearStorage } from './tabs';
import { startWebKit } from './webkit-driver';

/** JSON, in which WebDriver answers, has no `undefined`. */
const UNDEFINED = '\0undefined';

/** The expression is part of the script, since a page's CSP may forbid `eval`. */
const scriptOf = (expression: string) => `const [done] = arguments;
  Promise.resolve().then(() => (${expression})).then(
    (value) => done({ json: JSON.stringify([value], (_, each) => each === undefined ? ${JSON.stringify(UNDEFINED)} : each) }),
    (error) => done({ thrown: error + '\\n' + error?.stack }),
  );`;

function restore(value) {
  if (value === UNDEFINED) return undefined;
  if (value && typeof value === 'object') for (const key of Object.keys(value)) value[key] = restore(value[key]);
  return value;
}

const cannot = (what: string) => () => test.skip(true, `WebDriver cannot ${what}`);

export async function launchWebKit() {
  const printed = new EventEmitter();
  const { command, stop } = await startWebKit((line) => {
    const text = /CONSOLE (?:[A-Z]+ )+(.*)/.exec(line)?.[1];
    if (text) printed.emit('console', { text: () => text });
  });
  const first = await command('/window');
  let queue: Promise<unknown> = Promise.resolve();

  function pageOf(handle: string, context) {
    /** A session has one current tab, and takes one command at a time. */
    const send = (path: string, body?: object, method?: string) => {
      const answer = queue.then(() => command('/window', { handle })).then(() => command(path, body, method));
      queue = answer.catch(() => {});
      return answer;
    };
    return {
      context: () => context,
      on: context.on,
      goto: (url: string) => send('/url', { url }),
      reload: () => send('/refresh', {}),
      close: () => (handle === first ? send('/url', { url: 'about:blank' }) : send('/window', undefined, 'DELETE')),
      async evaluate(work, argument?) {
        const source = typeof work === 'string' ? work : `(${work})(${JSON.stringify(argument)})`;
        const { json, thrown } = await send('/execute/async', { script: scriptOf(source), args: [] });
        if (thrown) throw new Error(thrown);
        return restore(JSON.parse(json))[0];
      },
      async setInputFiles(selector: string, files: string[]) {
        const [element] = Object.values(await send('/element', { using: 'css selector', value: selector }));
        await send(`/element/${element}/value`, { text: files.join('\n') });
      },
      exposeFunction: cannot('call Node from a page'),
      workers: cannot('list workers'),
    };
  }

  function newContext() {
    const pages = [];
    const context = {
      on: (event: string, listener) =>
        event === 'console' ? printed.on(event, listener) : cannot(`watch each ${event}`)(),
      async newPage() {
        const handle = pages.length === 0 ? first : (await command('/window/new', { type: 'tab' })).handle;
        pages.push(pageOf(handle, context));
        return pages.at(-1);
      },
      newCDPSession: cannot('set a quota or crash a tab'),
      async close() {
        printed.removeAllListeners();
        // A script that hangs blocks the session, and Playwright starts a new browser after a failure anyway.
        if (test.info().errors.length > 0) return;
        for (const page of pages.slice(1)) await page.close();
        // A session has one store for all its tabs.
        await pages[0]?.evaluate(`location.origin !== 'null' && (${clearStorage})()`);
      },
    };
    return context;
  }

  return { newContext, close: stop };
}
