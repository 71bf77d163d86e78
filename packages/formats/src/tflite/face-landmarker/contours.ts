/**
 * The outlines in a face's `mesh`, each a path through its points by index. A closed one ends where it starts. Left and
 * right are the person's own, as in the names of `expressions`.
 *
 * @example
 * for (const path of Object.values(MESH_CONTOURS)) drawLine(path.map((index) => mesh[index]));
 */
export const MESH_CONTOURS = {
  oval: [
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377, 152, 148, 176, 149, 150,
    136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109, 10,
  ],
  outerLips: [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 409, 270, 269, 267, 0, 37, 39, 40, 185, 61],
  innerLips: [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 415, 310, 311, 312, 13, 82, 81, 80, 191, 78],
  nose: [8, 168, 6, 197, 195, 5, 4, 1],
  leftEye: [263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466, 263],
  rightEye: [33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246, 33],
  leftBrow: [276, 283, 282, 295, 285, 336, 296, 334, 293, 300, 276],
  rightBrow: [46, 53, 52, 65, 55, 107, 66, 105, 63, 70, 46],
  leftIris: [474, 475, 476, 477, 474],
  rightIris: [469, 470, 471, 472, 469],
};

export const MESH_POINTS = 478;
/** The points before those of the irises. */
export const SKIN_POINTS = 468;
export const PUPILS = [468, 473];
