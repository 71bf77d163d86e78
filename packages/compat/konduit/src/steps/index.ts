import type { AnyStep } from '@inferloom/core';
import { paintOffscreen } from '@inferloom/vision/draw/paint-canvas';
import type { Paint } from '@inferloom/vision/draw/shapes';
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
import { filterBoxes, toAbsolute, toPoints } from './vision/boxes';
import { crop, extract, grey, resizeImages } from './vision/crop';
import { ssd, yolo } from './vision/decode';
import { drawBoxes, drawFaces, drawPoints } from './vision/draw';
import { cropGrid, drawGrid } from './vision/grid';
import { drawHeatmap, drawSegmentation } from './vision/overlays';
import { perspective } from './vision/perspective';
import { type ReadVideo, videoFrame } from './vision/video';

const firstGeneration = [rows, records, runRecords, pictures, putTensors, transformImages, detect, concat, custom];
const secondGeneration = [pick, put, runData, images, putImages, scores, ranks, log, merge, any, choose];

const boxes = [ssd, yolo, filterBoxes, toPoints, toAbsolute];
const geometry = [resizeImages, crop, extract, cropGrid, grey, perspective];

/** What only some platforms can do. One with no `OffscreenCanvas` passes its own way to paint. */
export interface KonduitHost {
  paint?: Paint;
  readVideo?: ReadVideo;
}

export const konduitSteps = ({ paint = paintOffscreen, readVideo }: KonduitHost, base?: string): AnyStep[] => [
  ...[request, response, resize, ...firstGeneration, ...secondGeneration, ...boxes, ...geometry],
  ...[drawBoxes, drawPoints, drawGrid, drawFaces].map((stepWith) => stepWith(paint)),
  ...[drawSegmentation, drawHeatmap, videoFrame(readVideo, base)],
];
