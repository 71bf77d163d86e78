import { once } from 'node:events';
import { cpSync, createReadStream, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { run } from '../../support/commands';
import { CLI, MODEL_CACHE, ROOT, SFACE, YUNET } from '../../support/paths';
import { BLOCKS } from './blocks';

/** Stands in for the hub on loopback, so that a recipe's code runs unchanged. The presets check both files' hashes. */
export async function startHub() {
  const downloads = [];
  const server = createServer(({ url }, response) => {
    const file = url.endsWith('.onnx') && (url.includes('sface') ? SFACE : YUNET);
    if (!file) return response.writeHead(404).end();
    downloads.push(file);
    createReadStream(file).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, downloads, close: () => server.close() };
}

/**
 * Makes `folder` the project of someone who follows a recipe: it gets the package, each block of the page whose
 * first line names a file, and copies of `given`. `edit` changes the page's text, as for a port that may be taken.
 * Without a `hub`, models come from the real one, through the tests' cache.
 */
export function openRecipe(name, folder, { given = {}, hub = undefined, edit = (code) => code } = {}) {
  const blocks = BLOCKS.filter(({ place }) => place.startsWith(`docs/recipes/${name}.md:`));
  const codeIn = (wanted) => blocks.filter(({ language }) => language === wanted).map(({ code }) => edit(code));
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/inferloom'));
  for (const { code } of blocks) {
    const [, file] = /^(?:\/\/|#|<!--) (\w+\.\w+)(?: -->)?\n/.exec(code) ?? [];
    if (file) writeFileSync(join(folder, file), edit(code));
  }
  for (const [file, source] of Object.entries(given)) cpSync(source, join(folder, file));

  async function shell(command) {
    const models = hub ? `INFERLOOM_CACHE=cache HF_ENDPOINT=${hub.url}` : `INFERLOOM_CACHE="${MODEL_CACHE}"`;
    const setUp = `export ${models}; inferloom() { node "${CLI}" "$@"; }`;
    const { stdout } = await run(folder, 'bash', '-ec', `${setUp}\n${command.replace(/^npx /, '')}`);
    return stdout;
  }

  /** Each `console` block is a command, and then what the page says that it prints. */
  const sessions = codeIn('console').map((code) => {
    const [, command, printed] = /^\$ (.*?)\n(.*)$/s.exec(code);
    return { run: () => shell(command), printed };
  });
  return { codeIn, shell, sessions };
}
