import { konduitPack } from '../../compat/konduit/src';
import type { ReadVideo } from '../../compat/konduit/src/steps/vision/video';
import { ovmsPack } from '../../compat/ovms/src';
import { facesPack } from '../../faces/src';
import { pythonPack } from '../../python/src';
import type { StartPython } from '../../python/src/step';
import { tablesPack } from '../../tables/src';
import { tensorsPack } from '../../tensors/src';
import { textPack } from '../../text/src';
import { visionPack } from '../../vision/src';
import { drawPack } from '../../vision/src/draw/pack';
import type { Paint } from '../../vision/src/draw/shapes';

/** What only some platforms can do for a pack. */
export interface PackHost {
  startPython?: StartPython;
  paint?: Paint;
  readVideo?: ReadVideo;
}

/**
 * The table of packs. The runtime, the bundles, the JSON schema, the types of `definePipeline` and `createPipeline`,
 * and the steps' reference all follow from it. Dialects are tried in this order.
 */
export const builtInPacks = (host: PackHost = {}) =>
  [
    tensorsPack,
    visionPack,
    drawPack(host.paint),
    facesPack,
    pythonPack(host.startPython),
    tablesPack,
    textPack,
    ovmsPack,
    konduitPack(host),
  ] as const;
