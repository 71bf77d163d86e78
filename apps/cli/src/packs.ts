import type { PackCli } from '@inferloom/command/pack';
import { facesCli } from '@inferloom/faces/cli/index';
import { konduitCli } from '@inferloom/konduit/cli/index';
import { ovmsCli } from '@inferloom/ovms/cli/index';
import { tablesCli } from '@inferloom/tables/cli/index';
import { textCli } from '@inferloom/text/cli/index';
import { visionCli } from '@inferloom/vision/cli/index';
import { traceCli } from './trace';

const galleries = () => import('@inferloom/node/gallery/index');

/** The packs that add to the command. Their hooks are called in this order. */
export const PACKS: PackCli[] = [
  ovmsCli,
  konduitCli,
  facesCli(
    async (file, options) => (await galleries()).openGallery(file, options),
    async (url, options) => (await galleries()).connectGallery(url, options),
    async (path, produce) => (await import('@inferloom/node/gallery/rewrite-file')).rewriteFile(path, produce),
  ),
  visionCli,
  traceCli,
  textCli,
  tablesCli,
];
