// How much of what public repositories name the product finds. See "How much is found" in docs/code.md.
//   node --import tsx test/measure/code.js test/measure/heldOut.json FOLDER
// FOLDER/OWNER/NAME holds each repository of the labels, checked out at its commit.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { findIn } from './checkout.js';

const [labelFile, folder] = process.argv.slice(2);
if (!folder) throw new Error('Give a file of labels and the folder of the checkouts.');

/** Their long lists of queues would outweigh the applications' code, so they have no labels. */
const serverFile = /(^|\/)(broker|activemq|standalone[\w-]*)\.xml:/;

const totals = {};
for (const [name, labels] of Object.entries(JSON.parse(await readFile(labelFile, 'utf8')))) {
  const found = await findIn(path.join(folder, name));
  const places = Object.entries(labels.places).flatMap(([file, lines]) =>
    Object.entries(lines).map(([line, names]) => names.map((each) => `${file}:${line} ${each}`)),
  );
  const faults = {
    'missed places': places.filter((place) => !place.every((each) => found.places.includes(each))),
    'unlabelled lenses': found.places.filter((each) => !serverFile.test(each) && !places.flat().includes(each)),
    'missed brokers': labels.brokers.filter((each) => !found.brokers.some(({ places }) => places.includes(each))),
    'unlabelled offers': found.brokers
      .filter(({ places }) => !labels.brokers.some((each) => places.includes(each)))
      .map(({ places }) => places[0]),
  };
  const counts = { repositories: 1, places: places.length, brokers: labels.brokers.length };
  for (const [fault, list] of Object.entries(faults)) {
    counts[fault] = list.length;
    for (const each of list) console.log(`${name}, ${fault}: ${each}`);
  }
  for (const row of ['All', labels.language])
    for (const [key, count] of Object.entries(counts)) (totals[row] ??= {})[key] = (totals[row][key] ?? 0) + count;
}
console.table(totals);
