import { failure, reasonOf } from '@inferloom/core/errors';
import { SCHEMA_VERSION, type Sql } from '../sql/database';
import { readState } from '../sql/tables';
import { codeOf } from './errors';

/** Sorts a stored name as JavaScript sorts the name itself. */
export function sortKeyOf(column: string): string {
  // Text can hold neither a NUL nor half of a surrogate pair, so those sort as U+0001.
  const escaped = String.raw`regexp_replace(replace(${column}, E'\\\\', E'\\u005c'), E'\\\\u(0000|d...)', E'\\\\u0001', 'g')`;
  const name = `(('"' || ${escaped} || '"')::json #>> '{}') collate "C"`;
  // In UTF-16, the characters from U+E000 to U+FFFF come last.
  return String.raw`regexp_replace(${name}, E'[\uE000-\uFFFF]', E'\U0010FFFF\\&', 'g')`;
}

const TABLES = `
  create table inferloom_gallery (
    version integer not null,
    id text not null default gen_random_uuid(),
    revision bigint not null default 0,
    photos bigint not null default 0,
    space text,
    dimensions integer,
    calibration text
  );
  insert into inferloom_gallery (version) values (${SCHEMA_VERSION});
  create table inferloom_people (
    id bigint generated always as identity primary key,
    name text collate "C" unique,
    thumbnail text,
    revision bigint not null
  );
  create index inferloom_people_revision on inferloom_people (revision, id);
  create index inferloom_people_order on inferloom_people (${sortKeyOf('name')}, name);
  create table inferloom_photos (
    id bigint generated always as identity primary key,
    person bigint not null,
    embedding vector not null
  );
  create index inferloom_photos_person on inferloom_photos (person)`;

/** Any number that other programs are unlikely to lock. */
const SET_UP_LOCK = 0x696e_666c_6f6f;

const SURVEY = `select
  current_setting('server_encoding') as encoding,
  (select extversion from pg_extension where extname = 'vector') as pgvector,
  exists (select from pg_tables where tablename = 'inferloom_gallery' and schemaname = current_schema()) as made`;

/** A database has it only once, so it goes where the galleries of other schemas find it too. */
async function addExtension(sql: Sql): Promise<void> {
  const seesPublic = (await sql.query("select where 'public' = any(current_schemas(false))")).length > 0;
  await sql.query(`create extension if not exists vector ${seesPublic ? 'schema public' : ''}`).catch((thrown) => {
    if (thrown.code === 'server-unavailable') throw thrown;
    const remedy =
      codeOf(thrown) === '42501'
        ? 'Have a superuser run "create extension vector" in this database.'
        : "Install pgvector 0.8 or later on the database's server.";
    throw failure('storage-failed', `The database lacks pgvector: ${reasonOf(thrown.cause)}`, remedy, thrown.cause);
  });
}

/** Makes the tables if they are missing, and checks their version. Replicas that start together take turns. */
export async function setUp(sql: Sql): Promise<void> {
  await sql.query('select pg_advisory_xact_lock($1)', [SET_UP_LOCK]);
  type Survey = { encoding: string; pgvector: string | null; made: boolean };
  const [{ encoding, pgvector, made }] = (await sql.query<Survey>(SURVEY)) as [Survey];
  if (encoding !== 'UTF8')
    throw failure('storage-failed', `The database's encoding is ${encoding}.`, 'Create one with the encoding UTF8.');
  if (pgvector === null) {
    await addExtension(sql);
    return setUp(sql);
  }
  if (/^0\.[0-7]\./.test(pgvector)) {
    const remedy = 'Install 0.8 or later, and run "alter extension vector update".';
    throw failure('storage-failed', `The database has pgvector ${pgvector}.`, remedy);
  }
  if (!made) await sql.query(TABLES);
  await readState(sql);
}
