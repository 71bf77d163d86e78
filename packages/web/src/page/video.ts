import { failure } from '@inferloom/core/errors';
import { tagOf } from '@inferloom/runtime/handle/snapshot';
import { type Frames, Wakeup } from '@inferloom/runtime/stream/frames';

/** `stop()` on a track fires no event, so a quiet stream is looked at this often. */
const CHECK_MS = 250;

export function openVideo(source: unknown): Frames | undefined {
  const tag = tagOf(source);
  if (tag === 'HTMLVideoElement') return videoFrames(source as HTMLVideoElement);
  // In Firefox, a canvas gives a CanvasCaptureMediaStream.
  if (!tag.endsWith('MediaStream')) return undefined;
  const video = Object.assign(document.createElement('video'), { muted: true, playsInline: true, srcObject: source });
  // It rejects only when the stream is closed before it has begun.
  video.play().catch(() => {});
  const frames = videoFrames(video);
  return {
    next: frames.next,
    close() {
      frames.close();
      video.srcObject = null;
    },
  };
}

function hasEnded({ srcObject, ended, loop, duration, currentTime, videoWidth }: HTMLVideoElement): boolean {
  // WebM rounds its duration to a millisecond. WebKitGTK may then stop just short of it, and never set `ended`.
  if (!(srcObject instanceof MediaStream)) return ended || (!loop && duration - currentTime < 0.001);
  const tracks = srcObject.getVideoTracks();
  // A WebRTC stream starts with no track, and gets one later.
  return tracks.length > 0 ? tracks.every(({ readyState }) => readyState === 'ended') : videoWidth > 0;
}

/** For a moment after its source changes, a video has a size and no image. */
const wasMissed = (error: unknown): boolean =>
  ((error as Error).cause as Error | undefined)?.name === 'InvalidStateError';

/** The element is the frame: it is captured at the moment that the pipeline is free, so none ever queues. */
function videoFrames(video: HTMLVideoElement): Frames {
  const wakeup = new Wakeup();
  const timer = setInterval(wakeup.now, CHECK_MS);
  let [isFresh, isClosed] = [true, false];
  // These callbacks pause while the tab is hidden, and so does the stream.
  const onFrame = (): void => {
    isFresh = true;
    request = video.requestVideoFrameCallback(onFrame);
    wakeup.now();
  };
  let request = video.requestVideoFrameCallback(onFrame);

  return {
    async next() {
      for (; !isClosed; await wakeup.wait()) {
        if (video.error) {
          throw failure(
            'invalid-image',
            `The video cannot be played: ${video.error.message || `error ${video.error.code}`}.`,
            'Check its address and format.',
          );
        }
        if (hasEnded(video)) break;
        if (!isFresh || video.readyState < video.HAVE_CURRENT_DATA || video.videoWidth === 0) continue;
        isFresh = false;
        return { image: video, release() {}, wasMissed };
      }
      return undefined;
    },
    close() {
      isClosed = true;
      clearInterval(timer);
      video.cancelVideoFrameCallback(request);
      wakeup.now();
    },
  };
}
