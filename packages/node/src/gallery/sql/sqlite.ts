import { randomUUID } from 'node:crypto';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { failure } from '@inferloom/core/errors';
import Database from 'libsql';
import { codeOf } from '../file-errors';
import { SCHEMA_VERSION, type Sql, type SqlDatabase } from './database';
import { takingTurns, whileBusy } from './sqlite-lock';
import { queriesOn } from './sqlite-queries';

const SCHEMA = `
  create table inferloom_gallery (
    version integer not null, id text not null, revision integer not null, photos integer not null,
    space text, dimensions integer, calibration text);
  create table inferloom_people (id integer primary key, name text unique, thumbnail text, revision integer not null);
  create index inferloom_people_revision on inferloom_people (revision, id);
  create table inferloom_photos (
    id integer primary key, person integer not null references inferloom_people, embedding blob not null);
  create index inferloom_photos_person on inferloom_photos (person);`;

// With the default rollback journal, and no write-ahead log, the one file is the whole gallery and no other keeps what
// was deleted. `extra` makes the journal's removal, which is the commit, outlast a power cut.
const SETTINGS = 'pragma synchronous = extra; pragma secure_delete = on;';
/** Each takes its lock at once, so nothing later in a transaction waits. */
const BEGIN = { read: 'begin; select count(*) from sqlite_schema', write: 'begin exclusive' };

function openFile(path: string): Database.Database {
  try {
    return new Database(path);
  } catch (cause) {
    // The binding's own error has no code, and a number for a reason.
    throw Object.assign(new Error('The file cannot be opened.', { cause }), { code: 'SQLITE_CANTOPEN' });
  }
}

/** Whether the file holds something other than a database, such as JSON. */
export function isOtherFile(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats !== undefined;
  // Asked of SQLite, since closing the file in any other way would drop this process's locks on it.
  const database = openFile(path);
  try {
    database.exec('pragma schema_version');
    return false;
  } catch (thrown) {
    return codeOf(thrown) === 'SQLITE_NOTADB';
  } finally {
    database.close();
  }
}

/** Another program may have given the file a write-ahead log, which would keep what was deleted. */
function emptyLog(database: Database.Database): void {
  try {
    database.exec('pragma wal_checkpoint(truncate)');
  } catch {
    // The change is stored already, and the next write tries again.
  }
}

interface Connection {
  inode: bigint;
  database: Database.Database;
  newSql(): Sql;
}

/** A file that is missing or has no gallery reads as an empty one, and the first write makes it. */
export function openSqlite(path: string): SqlDatabase {
  const inTurn = takingTurns();
  let open: Connection | undefined;
  let wasSeen = false;

  function close(): void {
    open?.database.close();
    open = undefined;
  }

  /** Follows the path, since a backup may have been moved there. */
  function connect(mayCreate: boolean): Connection | undefined {
    const inodeOf = (): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
    if (mayCreate && inodeOf() === undefined) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, '', { flag: 'a', mode: 0o600 });
    }
    const inode = inodeOf();
    if (inode !== open?.inode) close();
    if (open || inode === undefined) return open;
    const database = openFile(path);
    open = { inode, database, newSql: queriesOn(database) };
    return open;
  }

  async function transact<T>(kind: keyof typeof BEGIN, work: (sql: Sql) => Promise<T>): Promise<T | undefined> {
    const mayCreate = kind === 'write' && !wasSeen;
    const connection = connect(mayCreate);
    if (!connection) return refuseIfLost();
    const { database, newSql } = connection;
    try {
      database.exec(SETTINGS + BEGIN[kind]);
      const sql = newSql();
      if ((await sql.query("select 1 from sqlite_schema where name = 'inferloom_gallery'")).length === 0) {
        if (!mayCreate) return refuseIfLost();
        database.exec(SCHEMA);
        const first = 'insert into inferloom_gallery (version, id, revision, photos) values ($1, $2, 0, 0)';
        await sql.query(first, [SCHEMA_VERSION, randomUUID()]);
      }
      const result = await work(sql);
      database.exec('commit');
      if (kind === 'write') emptyLog(database);
      wasSeen = true;
      return result;
    } finally {
      if (database.inTransaction) database.exec('rollback');
    }
  }

  function refuseIfLost(): undefined {
    if (!wasSeen) return;
    const reason = 'The file is gone or empty. Its last contents stay in use until the gallery is closed.';
    throw failure('storage-failed', reason, 'Put it back, or mount its disk again.');
  }

  return {
    read: (work) => whileBusy(() => transact('read', work)),
    write: <T>(work: (sql: Sql) => Promise<T>) => inTurn(() => transact('write', work)) as Promise<T>,
    close,
  };
}
