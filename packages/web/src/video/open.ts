import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { checkImageSize } from '@inferloom/core/values/pixels';
import { publicAddress } from '@inferloom/store/download';
import { BlobSource, Input, type InputVideoTrack, MATROSKA, MP4, MPEG_TS, QTFF, UrlSource, WEBM } from 'mediabunny';

/** Not HLS, since a playlist would fetch other URLs. */
const FORMATS = [MP4, QTFF, MATROSKA, WEBM, MPEG_TS];
const MAX_RETRIES = 2;

/** Tells a failed download from a damaged file. */
function sourceAt(url: URL): UrlSource {
  const failed = (why: string, cause?: unknown): InferloomError => {
    const remedy = "Check the video's address, and that its server allows this origin (CORS).";
    return failure('download-failed', `${publicAddress(url)} could not be fetched: ${why}`, remedy, cause);
  };
  return new UrlSource(url, {
    requestInit: { referrerPolicy: 'no-referrer' },
    async fetchFn(address, init) {
      const response = await fetch(address, init).catch((cause) => {
        throw init?.signal?.aborted ? cause : failed(reasonOf(cause), cause);
      });
      if (response.ok) return response;
      throw failed(`The server answered ${response.status}.`);
    },
    // By default it would retry for ever.
    getRetryDelay: (attempts) => (attempts <= MAX_RETRIES ? attempts / 4 : null),
    // A part that was fetched ahead fails again when it is needed.
    handleUnhandledError() {},
  });
}

export function openInput(source: unknown): Input {
  if (source instanceof Blob) return new Input({ source: new BlobSource(source), formats: FORMATS });
  const base = globalThis.document?.baseURI ?? location.href;
  if ((typeof source === 'string' || source instanceof URL) && URL.canParse(source, base))
    return new Input({ source: sourceAt(new URL(source, base)), formats: FORMATS });
  throw failure(
    'invalid-input',
    `This is ${describeValue(source)}, not a video file.`,
    'Pass a File, a Blob or a URL.',
  );
}

export async function videoTrackOf(input: Input): Promise<InputVideoTrack> {
  const remedy = 'Check that it was copied whole, and is an MP4, MOV, WebM, MKV or MPEG-TS video.';
  const track = await input.getPrimaryVideoTrack().catch((cause) => {
    if (cause instanceof InferloomError) throw cause;
    throw failure('invalid-image', `The file cannot be read as a video: ${reasonOf(cause)}`, remedy, cause);
  });
  if (!track) throw failure('invalid-image', 'The file has no video track.', remedy);
  checkImageSize(await track.getSquarePixelWidth(), await track.getSquarePixelHeight());
  if (await track.canDecode()) return track;
  const reason = `This browser cannot decode the video's codec, ${(await track.getCodec()) ?? 'which is unknown'}.`;
  throw failure('invalid-image', reason, 'Convert it to H.264 or VP9, or run it in Node.');
}
