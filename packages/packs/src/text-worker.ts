import { tensorsPack } from '../../tensors/src';
import { textPack } from '../../text/src';

/** In the build of the page's text worker, this stands in for the table of packs. */
export const builtInPacks = () => [tensorsPack, textPack] as const;
