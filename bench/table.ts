export const tableOf = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

export const printTable = (header, rows) => console.log(`\n${tableOf(header, rows)}`);
