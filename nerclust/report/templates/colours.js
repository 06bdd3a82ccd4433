"use strict";
// Each new type turns the hue by the golden angle, so no two share one. Every fifth also changes the shade.
const coloured = ["PER", "LOC", "ORG"];
function colourOf(type) {
  if (!coloured.includes(type)) coloured.push(type);
  const number = coloured.indexOf(type);
  return `hsl(${(210 + 137.5 * number) % 360} 75% ${[84, 72, 91][Math.floor(number / 5) % 3]}%)`;
}
