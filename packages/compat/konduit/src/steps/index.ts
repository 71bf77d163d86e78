import type { AnyStep } from '@inferloom/core';
import { concat } from './concat';
import { log, pick, put, ranks, scores } from './data';
import { detect } from './detect';
import { any, choose, merge } from './graph';
import { images, putImages } from './images';
import { runData, runRecords } from './models';
import { pictures, putTensors } from './pictures';
import { custom, records, rows } from './records';
import { request, response } from './request-response';
import { resize } from './resize';
import { transformImages } from './transform-images';

const firstGeneration = [rows, records, runRecords, pictures, putTensors, transformImages, detect, concat, custom];
const secondGeneration = [pick, put, runData, images, putImages, scores, ranks, log, merge, any, choose];

export const konduitSteps: AnyStep[] = [request, response, resize, ...firstGeneration, ...secondGeneration];
