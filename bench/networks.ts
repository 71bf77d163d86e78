// Whole networks on the compiler and on onnxruntime-web: npm run bench -- networks [--only REGEXP]… [--reuse]
// Each --only keeps the rows whose network and setting match, as in "dlib, float, 2 threads".

import { networkTable, timeNetworks } from './networks-race';
import { printTable } from './table';

printTable(...networkTable(await timeNetworks()));
