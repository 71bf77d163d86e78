// From createPipeline to the first result, with the models cached, and the page's peak memory, beside the peers.
import { flags } from './arena';
import { startTable, timeStarts } from './start-race';
import { printTable } from './table';
import { withVisits } from './visits';

printTable(...startTable(await withVisits((visit) => timeStarts(visit, flags.only))));
