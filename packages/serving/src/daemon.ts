// What a pack's command gives to `Shell.runDaemon`.
import type { ConfigPlatform } from '@inferloom/runtime/service/platform';
import type { Deployment } from './deployment';
import type { Log } from './events';
import type { ServerPlugin } from './plugin';
import type { ServerContext, ServerSettings } from './server-context';

export interface Address {
  host: string;
  port: number;
  /** The flags that set those, for messages. */
  flags: { host: string; port: string };
}

/** The paths of a certificate, with any intermediates after it, and of its key. Both are PEM. */
export interface TlsFiles {
  cert: string;
  key: string;
}

/** Makes a plugin for one daemon, before its ports open. */
export type Extension = (server: ServerContext, log: Log, platform: ConfigPlatform) => Promise<ServerPlugin>;

export interface DaemonOptions extends Pick<ServerSettings, 'tokens' | 'adminTokens' | 'limits'> {
  /** Their files are read again for each reload. */
  pipelines: Deployment[];
  /** Files whose change starts a reload, as SIGHUP does. */
  watch: string[];
  http?: Address;
  grpc?: Address;
  /** With it, both ports speak only TLS. */
  tls?: TlsFiles;
  cors?: readonly string[];
  allowHost?: string[];
  log: Log;
  extensions?: Extension[];
}
