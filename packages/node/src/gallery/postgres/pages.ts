// Lists people in the order of their names.
import type { Person } from '@inferloom/faces/gallery/contents';
import type { EnrolledPerson } from '@inferloom/faces/gallery/remote';
import type { Sql } from '../sql/database';
import { fromColumn, type PersonRow, peopleOf, ROWS, toColumn } from '../sql/tables';
import { sortKeyOf } from './schema';

const PAGE = `select *, (select count(*) from inferloom_photos where person = people.id) as photos
  from inferloom_people as people where (${sortKeyOf('name')}, name) > (${sortKeyOf('$1::text')}, $1)
  order by ${sortKeyOf('name')}, name limit $2`;

type Row = PersonRow & { name: string; photos: number };

async function* pagesOf(sql: Sql, after: string, limit: number): AsyncGenerator<Row[]> {
  for (let [last, left] = [toColumn(after), limit]; left > 0; left -= ROWS) {
    const rows = await sql.query<Row>(PAGE, [last, Math.min(left, ROWS)]);
    yield rows;
    if (rows.length < ROWS) return;
    last = (rows.at(-1) as Row).name;
  }
}

export async function listPeople(sql: Sql, after: string, limit: number): Promise<EnrolledPerson[]> {
  const people: EnrolledPerson[] = [];
  for await (const rows of pagesOf(sql, after, limit)) {
    for (const { name, thumbnail, photos } of rows)
      people.push({ name: fromColumn(name), ...(thumbnail && { thumbnail }), photos });
  }
  return people;
}

/** With their photos, of which it holds a page's at a time. */
export async function* everyone(sql: Sql): AsyncGenerator<Person> {
  for await (const rows of pagesOf(sql, '', Infinity)) yield* (await peopleOf(sql, rows)).values();
}
