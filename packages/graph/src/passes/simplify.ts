import type { Graph } from '../graph';
import { hoistConstants } from './constant-nodes';
import { removeDeadCode } from './dead-code';

/**
 * The passes for every engine, in order. They are in every page's download, and an ONNX file that only they have
 * changed still goes to ONNX Runtime as its own bytes. Any other pass is applied by the engine that needs it.
 */
const PASSES: ((graph: Graph) => Graph)[] = [hoistConstants, removeDeadCode];

export const simplify = (graph: Graph): Graph => PASSES.reduce((simpler, pass) => pass(simpler), graph);
