import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { inspect, promisify } from 'node:util';
import { connectGallery, openGallery } from '@inferloom/node/gallery/index';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeCertificate } from '../../support/certificate';
import { ROOT } from '../../support/paths';
import { giveToPostgres, PASSWORD, sql } from '../../support/postgres';
import { crowdOf, dataOf, faceOf, sharedPostgres } from './support';

const postgres = sharedPostgres();
const SOON = { timeout: 30_000 };

async function connect(url, open = connectGallery) {
  const gallery = await open(url);
  onTestFinished(() => gallery.close());
  return gallery;
}

const refusalOf = (url) => connect(url).then(expect.unreachable, (error) => error);
const namesIn = async (gallery) => (await gallery.people()).map(({ name }) => name);

test('replicas that start together make the tables once, and only one of them can take a face', async () => {
  const url = await postgres.createDatabase();
  const replicas = await Promise.all(Array.from({ length: 5 }, () => connect(url)));
  expect(await sql(url, 'select version from inferloom_gallery')).toEqual([{ version: 1 }]);
  const results = await Promise.allSettled(replicas.map((gallery, index) => gallery.enrol(`p${index}`, faceOf(0))));
  expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(4).fill('face-taken'));
  expect(await namesIn(replicas[0])).toHaveLength(1);
});

test('a refusal says what to do, and holds no password', async () => {
  const url = await postgres.createDatabase();
  await sql(url, `create user guest password '${PASSWORD}'`);
  const cases = [
    [url.replace(PASSWORD, `${PASSWORD}-not`), 'storage-failed', 'Check the user, the password'],
    [postgres.urlOf('missing'), 'storage-failed', 'Create the database'],
    [url.replace('postgres:open', 'guest:open'), 'storage-failed', 'Have a superuser run "create extension vector"'],
    [`${url}?sslmode=require`, 'storage-failed', 'does not support SSL'],
    [`${url}?sslrootcert=${join(postgres.folder, 'none.crt')}`, 'storage-failed', 'none.crt'],
    ...['/', '#', '?', '/x:'].map((mark) => [
      url.replace(`postgres:${PASSWORD}`, `127.0.0.1:${new URL(url).port}${mark}${PASSWORD}`),
      'invalid-options',
      'percent-encode',
    ]),
    [url.replace('@127.0.0.1:', '@127.0.0.1:port'), 'invalid-options', 'not a valid Postgres URL'],
    ['people.db', 'invalid-options', 'not a valid Postgres URL'],
  ];
  for (const [given, code, words] of cases) {
    const error = await refusalOf(given);
    expect(error, given).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(inspect(error, { depth: 9, showHidden: true })).not.toContain(PASSWORD);
  }
});

test('a later schema is neither opened nor written to', async () => {
  const url = await postgres.createDatabase();
  const gallery = await connect(url);
  await sql(url, 'update inferloom_gallery set version = 2');
  const refusal = { code: 'invalid-gallery', remedy: 'Update inferloom.' };
  expect(await refusalOf(url)).toMatchObject(refusal);
  await expect(gallery.enrol('Ada', faceOf(0))).rejects.toMatchObject(refusal);
});

test('each schema of a database holds a gallery of its own', async () => {
  const url = await postgres.createDatabase();
  await sql(url, 'create schema staff');
  const staff = await connect(`${url}?options=-c%20search_path=staff,public`);
  await (await connect(url)).enrol('Ada', faceOf(0));
  await staff.import(dataOf(crowdOf(600, 8, 'own')));
  expect(await namesIn(staff)).toHaveLength(600);
  expect(await namesIn(await connect(url))).toEqual(['Ada']);
});

test('an outage is reported, and both kinds of gallery recover by themselves', async () => {
  const url = await postgres.createDatabase();
  const [connected, opened] = [await connect(url), await connect(url, openGallery)];
  const errors = [];
  opened.onError(({ code }) => errors.push(code));
  await opened.enrol('Ada', faceOf(0));

  await postgres.stop('immediate');
  try {
    for (const call of [
      () => connected.identify(faceOf(0)),
      () => connected.enrol('Ben', faceOf(1)),
      () => opened.remove('Ada'),
      () => connect(url),
    ])
      await expect(call()).rejects.toMatchObject({ code: 'server-unavailable' });
    await vi.waitFor(() => expect(errors).toContain('server-unavailable'), SOON);
    expect(opened.identify(faceOf(0)).name).toBe('Ada');
  } finally {
    await postgres.start();
  }

  await connected.rename('Ada', 'Ada Lovelace');
  await vi.waitFor(() => expect(opened.identify(faceOf(0)).name).toBe('Ada Lovelace'), SOON);
});

test('a write whose connection is cut stores nothing, and the next one works', async () => {
  const url = await postgres.createDatabase();
  const gallery = await connect(url);
  const blocker = new pg.Client(url);
  await blocker.connect();
  await blocker.query('begin; lock table inferloom_photos');
  const enrolment = gallery.enrol('Ada', faceOf(0)).catch((error) => error);
  const cut = "select pg_terminate_backend(pid) from pg_stat_activity where wait_event_type = 'Lock'";
  await vi.waitFor(async () => expect(await sql(url, cut)).toHaveLength(1), SOON);
  expect(await enrolment).toMatchObject({ code: 'server-unavailable', remedy: 'Try again shortly.' });
  await blocker.end();
  await gallery.enrol('Ben', faceOf(1));
  expect(await namesIn(gallery)).toEqual(['Ben']);
});

test('an export is one snapshot, and one that is left unread does not hold up closing', async () => {
  const gallery = await connect(await postgres.createDatabase());
  await gallery.import(dataOf(crowdOf(510, 16, 'own')));
  const before = await gallery.export();
  const chunks = [];
  for await (const chunk of gallery.exportJson()) if (chunks.push(chunk) === 1) await gallery.rename('p99', 'Ada');
  expect(chunks.length).toBeGreaterThan(1);
  expect(JSON.parse(chunks.join(''))).toEqual(before);

  await gallery.exportJson()[Symbol.asyncIterator]().next();
  await gallery.close();
  await expect(gallery.identify(faceOf(0))).rejects.toMatchObject({ code: 'disposed' });
});

test('pages follow the order of JavaScript', async () => {
  const gallery = await connect(await postgres.createDatabase());
  const names = [
    'Al "Bo"',
    'Al (Bo)',
    'Al \\ Bo',
    'Al Bo',
    'Al \\u0000',
    'al',
    'Émile',
    '田😀',
    '田（中）',
    "x'); drop table y; --",
  ];
  await gallery.import(dataOf(Object.fromEntries(names.map((name, number) => [name, [faceOf(number)]]))));
  const listed = [];
  for (
    let page = await gallery.people({ limit: 1 });
    page[0];
    page = await gallery.people({ after: page[0].name, limit: 1 })
  )
    listed.push(page[0].name);
  expect(listed).toEqual(names.toSorted());
});

test('an open gallery lets Node end', async () => {
  const script = `import { connectGallery, openGallery } from 'inferloom/gallery';
    await openGallery(process.argv[1]);
    console.log((await (await connectGallery(process.argv[1])).people()).length);`;
  const args = ['--input-type=module', '-e', script, await postgres.createDatabase()];
  // Under the minute after which idle connections close.
  const result = await promisify(execFile)(process.execPath, args, { cwd: ROOT, timeout: 50_000, env: {} });
  expect(result).toEqual({ stdout: '0\n', stderr: '' });
});

test('TLS is as the URL says', async () => {
  const url = await postgres.createDatabase();
  const { key, cert: certificate } = makeCertificate(join(postgres.folder, 'data'));
  chmodSync(key, 0o600);
  for (const file of [key, certificate]) giveToPostgres(file);
  await sql(url, 'alter system set ssl = on');
  await sql(url, 'select pg_reload_conf()');

  await vi.waitFor(() => connect(`${url}?sslmode=require`), SOON);
  await connect(`${url}?sslmode=verify-full&sslrootcert=${certificate}`);
  expect(await sql(url, 'select from pg_stat_ssl where ssl')).toHaveLength(2);
  expect((await refusalOf(`${url}?sslmode=verify-full`)).remedy).toContain('sslrootcert');
});
