// A logo whose outline would vanish into the page gets a plate to stand on.

const SIZE = 64;
// A pixel is lost below this brightness on the dark page, and above that on the light one.
const [DARK, LIGHT] = [72, 232];
const MOST_LOST = 0.25;

/** The brightness of each opaque pixel that touches the page. */
function outline(image) {
  const canvas = new OffscreenCanvas(SIZE * 4, SIZE).getContext("2d");
  canvas.drawImage(image, 0, 0, SIZE * 4, SIZE);
  const { data, width } = canvas.getImageData(0, 0, SIZE * 4, SIZE);
  const isOpaque = (pixel) => data[pixel * 4 + 3] > 127;
  const found = [];
  for (let pixel = 0; pixel < data.length / 4; pixel += 1) {
    if (!isOpaque(pixel) || [-1, 1, -width, width].every((step) => isOpaque(pixel + step))) continue;
    const [red, green, blue] = data.subarray(pixel * 4);
    found.push(0.299 * red + 0.587 * green + 0.114 * blue);
  }
  // A picture without clear parts brings its own background.
  return data.some((value, n) => n % 4 === 3 && value < 128) ? found : [];
}

/** An SVG may follow the theme by itself, so it is measured again in each. */
export async function plateLogo(isDark) {
  const image = document.querySelector(".brand img");
  try {
    await image.decode();
  } catch {
    return;
  }
  const edge = outline(image);
  const lost = edge.filter((value) => (isDark ? value < DARK : value > LIGHT));
  document.documentElement.classList.toggle("plated", lost.length > edge.length * MOST_LOST);
}
