export const CLIP_FRAMES = 60;

/** Draws a frame of a 640×480 clip that loops: a hand-held camera that sways and zooms over three faces. */
export function drawClip(context, photo, index) {
  const phase = (2 * Math.PI * index) / CLIP_FRAMES;
  context.resetTransform();
  context.translate(320 + 24 * Math.sin(phase), 250 + 10 * Math.sin(2 * phase));
  context.rotate(0.03 * Math.cos(phase));
  context.scale(1.12 + 0.03 * Math.cos(phase), 1.12 + 0.03 * Math.cos(phase));
  context.drawImage(photo, -330, -230);
}
