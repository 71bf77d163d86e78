import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** The folders of the packages whose code ends up in `dist`. */
export const bundled = new Set<string>();

export const collectBundled = {
  name: 'collect-bundled',
  renderChunk(_: string, { moduleIds }: { moduleIds: string[] }): void {
    for (const id of moduleIds) {
      const [folder] = PACKAGE_FOLDER.exec(id) ?? [];
      if (folder) bundled.add(folder);
    }
  },
};

/** Their licences ask that their notices travel with the code. */
export function writeNotices(folders: Iterable<string>): string {
  const sections = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
    const fallback = `Its licence text and notices are with its source, linked from https://www.npmjs.com/package/${name}.`;
    // The Mozilla Public License also asks that recipients are told where the source is.
    const source = /^MPL/.test(license)
      ? `It is bundled with no change to its source, which is at https://www.npmjs.com/package/${name}/v/${version}.\n\n`
      : '';
    return `## ${name} ${version} (${license})\n\n${source}${texts.join('\n\n') || fallback}\n`;
  });
  return ['# Third-party code in this package\n', ...new Set(sections.sort())].join('\n');
}
