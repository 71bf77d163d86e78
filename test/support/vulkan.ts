import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findChromium } from '../../scripts/chromium.js';
import { ROOT } from './paths';

const hasLoader = ['/usr/lib', '/usr/lib64', '/usr/lib/x86_64-linux-gnu'].some((folder) =>
  existsSync(join(folder, 'libvulkan.so.1')),
);

/** Chromium's software driver, for VK_ICD_FILENAMES, if this machine can load it. */
export const SOFTWARE_VULKAN = ['/usr/lib/chromium', dirname(findChromium() ?? ROOT)]
  .map((folder) => join(folder, 'vk_swiftshader_icd.json'))
  .find((driver) => hasLoader && existsSync(driver));

/** Mesa's software driver, which has float16 too, and is much the faster. Debian 12's is too old for Dawn. */
export const LAVAPIPE = [join(ROOT, '.cache/lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json')].find(
  (driver) => hasLoader && existsSync(driver),
);
