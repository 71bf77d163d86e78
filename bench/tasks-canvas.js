/** The page's canvas, showing this picture. */
export async function canvasOf(picture) {
  const canvas = document.querySelector('canvas');
  canvas.getContext('2d').drawImage(await createImageBitmap(await (await fetch(picture)).blob()), 0, 0);
  return canvas;
}
