// Most test files end before V8's optimising compiler has repaid its work, which takes up to a third of their time.
// With a budget 30 times the default, it takes on only the functions that stay hot.
import { setFlagsFromString } from 'node:v8';

// Later versions count calls instead, and complain of this flag.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=2000000');
