// Enrols COUNT people in the gallery FILE, one write each, and prints each name once it is stored.
import { openGallery } from 'inferloom/gallery';

const [file, prefix, count] = process.argv.slice(2);
const gallery = await openGallery(file);
for (let i = 0; i < Number(count); i++) {
  const embedding = Float32Array.from({ length: 128 }, Math.random);
  try {
    await gallery.enrol(`${prefix}${i}`, { space: 'sface', embedding }, { force: true });
  } catch (error) {
    console.error(error.code, gallery.people().length, error.message);
    break;
  }
  console.log(`${prefix}${i}`);
}
