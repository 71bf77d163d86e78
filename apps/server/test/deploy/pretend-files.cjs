// Loaded into each of the server's threads, it makes a machine look as if it had a GPU. PRETEND_FILES has each file's text.
const fs = require('node:fs');
const { basename, dirname } = require('node:path');

const files = Object.entries(JSON.parse(process.env.PRETEND_FILES));
const find = (path) => files.find(([name]) => String(path).endsWith(name));
const { existsSync, readdirSync, readFileSync } = fs;

fs.existsSync = (path) => Boolean(find(path)) || existsSync(path);
fs.readFileSync = (path, ...rest) => find(path)?.[1] ?? readFileSync(path, ...rest);
fs.readdirSync = (folder, ...rest) => {
  const names = files.filter(([name]) => dirname(name) === folder).map(([name]) => basename(name));
  return names.length > 0 ? names : readdirSync(folder, ...rest);
};
require('node:module').syncBuiltinESMExports();
