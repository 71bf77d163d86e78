import { createHelper } from '@inferloom/engines/compiled/helper';

const handle = createHelper();
self.onmessage = ({ data }: MessageEvent) => handle(data);
