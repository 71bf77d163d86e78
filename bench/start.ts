// From createPipeline to the first result, with the models cached, and the page's peak memory, beside the peers.
import { flags, printTable } from './arena';
import { startTable, timeStarts } from './start-race';
import { withVisits } from './visits';

printTable(...startTable(await withVisits((visit) => timeStarts(visit, flags.only))));
