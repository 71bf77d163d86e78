import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { failure, type InferloomError } from '@inferloom/core/errors';
import { MAX_PIXELS } from '@inferloom/core/values/pixels';

/** Containers that hold their own data. A playlist, a list to concatenate or a pattern of names could open other files or URLs. */
const DEMUXERS = 'mov,matroska,avi,mpegts,mpeg,flv,gif,asf,ogg,mxf,dv,ivf,nut,yuv4mpegpipe,h264,hevc';
const MAX_LOG = 16_000;

/** The arguments that open a user's file, by its absolute path. With `file:`, no name is read as an option or a protocol. */
export const inputArguments = (path: string): string[] => [
  ...['-protocol_whitelist', 'file', '-format_whitelist', DEMUXERS],
  ...['-i', `file:${path}`],
];

export const PIXEL_LIMIT = ['-max_pixels', String(MAX_PIXELS)];

export interface Ended {
  isOk: boolean;
  /** The errors that it printed. */
  lines: string[];
}

export interface Started {
  child: ChildProcess;
  /** Rejects only if the program is missing or too old. */
  ended: Promise<Ended>;
  /** Kills it if it still runs, and waits for it. */
  stop(): Promise<unknown>;
}

function unavailable(reason: string, cause?: unknown): InferloomError {
  const remedy =
    'Install ffmpeg 5.1 or later, as with "apt install ffmpeg", "brew install ffmpeg" or "winget install ffmpeg".';
  return failure('backend-unavailable', reason, remedy, cause);
}

export function start(program: 'ffmpeg' | 'ffprobe', args: string[], stdio: StdioOptions): Started {
  const env = { ...process.env, AV_LOG_FORCE_NOCOLOR: '1' };
  const child = spawn(program, ['-loglevel', 'error', ...args], { stdio, env, windowsHide: true });
  let log = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(-MAX_LOG);
  });
  const ended = new Promise<Ended>((resolve, reject) => {
    child.on('error', (cause) => reject(unavailable(`Video files need ${program}, which is not on the PATH.`, cause)));
    child.on('close', (status) => {
      if (log.includes("Unrecognized option 'fps_mode'")) reject(unavailable('This ffmpeg is too old.'));
      resolve({ isOk: status === 0, lines: log.split(/\r?\n/).filter((line) => /^\S/.test(line)) });
    });
  });
  const settled = ended.catch(() => {});
  return {
    child,
    ended,
    stop() {
      child.kill('SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
      return settled;
    },
  };
}

/** Its first complaint, without the address or path that starts the line. */
export const complaintOf = ([first = 'ffmpeg was stopped']: string[]): string =>
  `${first
    .replace(/^(\[.*?\] |file:.*?: )+/, '')
    .replace(/[.!\s]+$/, '')
    .slice(0, 300)}.`;
